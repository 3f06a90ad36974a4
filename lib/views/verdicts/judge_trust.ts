import { count, decimal, integer, percent, series, UNKNOWN } from "../../core/format.ts";
import { option } from "../../core/notice.ts";
import { PANEL, type VerdictsResult } from "../../judges/analyse_verdicts.ts";
import type { JudgeRow } from "../../judges/trust/judge_rows.ts";
import type { Estimate } from "../../judges/verdicts/layout.ts";
import { VERDICT_SCALE } from "../../judges/verdicts/schema.ts";
import { amount, rowHeader } from "../scores.ts";
import { type ColumnViews, sentences, type TableView, tableView } from "../wording.ts";
import { excludes, gainCell, leadJudge, shareCell } from "./labels.ts";

type Measure = {
  [Key in keyof JudgeRow]: JudgeRow[Key] extends Estimate ? Key : never;
}[keyof JudgeRow];

const SCOPES = { case: "one case", family: "one family", overall: "all cases" };

/** Each bias, the side on which it shows, and how to say so of a judge. */
const PULLS: [Measure, 1 | -1, (size: string) => string][] = [
  ["flipRate", 1, (size) => `flips ${size} of its verdicts when the answers change places`],
  ["firstWins", 1, (size) => `picks the answer shown first ${size} of the time`],
  ["firstWins", -1, (size) => `picks the answer shown first only ${size} of the time`],
  ["longerGain", 1, (size) => `favours the longer answer by ${size} more than people do`],
  ["longerGain", -1, (size) => `favours the shorter answer by ${size} more than people do`],
  ["ownProviderGain", 1, (size) => `favours its own provider by ${size} more than others do`],
];

/** How well the judges match people, and the worst case of each bias that the bounds show. */
export function trustFindings(result: VerdictsResult): string[] {
  const lead = leadJudge(result);
  if (!lead) return [];
  const judges = result.judges.filter(({ judge }) => judge !== PANEL);
  const subject = lead.judge === PANEL ? "The panel" : lead.judge;
  const [best] = judges.filter((row) => row.labelled > 0 && row !== lead)
    .sort((a, b) => b.agreement.value! - a.agreement.value!);
  const pulls = PULLS.flatMap(([key, side, say]) => {
    const even = key === "firstWins" ? 0.5 : 0;
    const pull = (row: JudgeRow): number => side * (row[key].value! - even);
    const [worst] = judges
      .filter((row) => key === "flipRate" ? row.flips > 0 : excludes(row[key], even))
      .filter((row) => pull(row) > 0).sort((a, b) => pull(b) - pull(a));
    if (!worst) return [];
    const { value } = worst[key];
    const size = key.endsWith("Gain") ? amount(value, VERDICT_SCALE) : percent(value);
    return `${worst.judge} ${say(size)}`;
  });
  const cycles = result.cycles.find(({ judge, cycles }) => judge === lead.judge && cycles > 0);
  return sentences(
    lead.labelled > 0 &&
      `${subject} matches people on ${integer(lead.agreed)} of ${count(lead.labelled, "case")}` +
        (result.panel.unstable > 0 ? ", counting an unsettled verdict as a miss" : "") +
        (lead.ungraded > 0 ? `, and left ${integer(lead.ungraded)} more ungraded.` : ".") +
        (best && lead.agreement.upper !== null && best.agreement.lower! > lead.agreement.upper
          ? ` ${best.judge} alone matches on ${integer(best.agreed)} of ${integer(best.labelled)}.`
          : ""),
    pulls.length > 0 && `${judges.length > 1 ? "Judges lean. At worst, " : ""}${pulls.join("; ")}.`,
    cycles &&
      `${subject} goes round in a circle on ${integer(cycles.cycles)} of ` +
        `${count(cycles.triples, "set")} of three systems, such as ` +
        `${[...cycles.examples[0], cycles.examples[0][0]].join(" over ")}.`,
  );
}

/** What the measures mean, and what they cannot show. */
export function trustNotes({ judges, providers, denominators }: VerdictsResult): string[] {
  const has = (key: Measure): boolean => judges.some((row) => row[key].cases > 0);
  const guessed = providers.filter(({ source }) => source === "name");
  return sentences(
    has("agreement") && "Kappa is agreement beyond chance: 0 is guessing, and 1 is perfect.",
    has("longerWins") && !has("longerGain") &&
      "Longer answers may really be better: only human labels tell that from a bias.",
    has("ownProviderGain") && guessed.length > 0 &&
      "Providers were read from names: " +
        `${series(guessed.map(({ name, provider }) => `${name} is ${provider}`), 12)}. ` +
        `Correct any with ${option("provider", "NAME=PROVIDER")}.`,
    denominators.reviewLabels > 0 &&
      `Agreement includes ${count(denominators.reviewLabels, "label")} from review. Those cases ` +
        "were picked for being hard, so it reads low.",
  );
}

/** Agreement, biases and cycles, judge by judge. Columns that nothing measured are left out. */
export function trustTables(result: VerdictsResult): TableView[] {
  const { judges, judgesByGroup, settings } = result;
  const ifAny = (key: Measure, cell: (row: JudgeRow) => string): ColumnViews<JudgeRow>[string] =>
    judges.some((row) => row[key].cases > 0) && cell;
  const share = (key: Measure) => ifAny(key, (row) => shareCell(row[key]));
  const gain = (key: Measure) => ifAny(key, (row) => gainCell(row[key]));
  const outOf = (part: number, whole: number): string =>
    whole === 0 ? UNKNOWN : `${integer(part)} of ${integer(whole)}`;
  const measured = (rows: JudgeRow[], ...keys: Measure[]): JudgeRow[] =>
    rows.filter((row) => keys.some((key) => row[key].cases > 0));
  const judge = { Judge: (row: JudgeRow) => row.judge };
  const agreed = ifAny("agreement", (row) => outOf(row.agreed, row.labelled));
  const kappa = ifAny("agreement", (row) => decimal(row.kappa, 2));
  const inOrder = (key: "agreedIncumbentFirst" | "agreedCandidateFirst") =>
    judges.some((row) => row.swapped > 0) && ifAny("agreement", (row) => integer(row[key]));
  return [
    ...tableView("Agreement with human labels, with its bounds", measured(judges, "agreement"), {
      ...judge,
      Agreed: agreed,
      Ungraded: (row) => integer(row.ungraded),
      Agreement: share("agreement"),
      Kappa: kappa,
      [
        settings.judged === "single"
          ? "Accepts what people reject"
          : "Passes what people find worse"
      ]: share("missedLosses"),
    }),
    ...tableView("Pull of the order, with its bounds", measured(judges, "flipRate", "firstWins"), {
      ...judge,
      Consistent: ifAny("flipRate", (row) => outOf(row.consistent, row.swapped)),
      Flips: share("flipRate"),
      "First answer wins": share("firstWins"),
    }, { isDetail: true }),
    ...tableView(
      "Pull of length and provider, with its bounds",
      measured(judges, "longerWins", "ownProviderGain"),
      {
        ...judge,
        "Longer answer wins": share("longerWins"),
        "Wins in 100, against people": gain("longerGain"),
        "Own provider's wins in 100, against others": gain("ownProviderGain"),
      },
      { isDetail: true },
    ),
    ...tableView("Cycles: A beats B, B beats C, and C beats A", result.cycles, {
      Judge: (row) => row.judge,
      Within: (row) => SCOPES[row.within],
      "Sets of three": (row) => integer(row.triples),
      Cycles: (row) => integer(row.cycles),
    }, { isDetail: true }),
    ...tableView("Judges, group by group", measured(judgesByGroup, "agreement", "flipRate"), {
      ...judge,
      [rowHeader(settings.by)]: (row) => row.name,
      Agreed: agreed,
      "Incumbent first": inOrder("agreedIncumbentFirst"),
      "Candidate first": inOrder("agreedCandidateFirst"),
      Kappa: kappa,
      Consistent: ifAny("flipRate", (row) => outOf(row.consistent, row.swapped)),
    }, { isDetail: true }),
  ];
}
