import { count, decimal, integer, percent, series, UNKNOWN } from "../../core/format.ts";
import { option } from "../../core/notice.ts";
import { PANEL, type VerdictsResult } from "../../judges/analyse_verdicts.ts";
import type { JudgeRow } from "../../judges/trust/judge_rows.ts";
import type { Estimate } from "../../judges/verdicts/layout.ts";
import { VERDICT_SCALE } from "../../judges/verdicts/schema.ts";
import { amount, confidence, rowHeader } from "../scores.ts";
import { type ColumnViews, sentences, type TableView, tableView } from "../wording.ts";
import { excludes, gainCell, leadJudge, shareCell } from "./labels.ts";

type Measure = {
  [Key in keyof JudgeRow]: JudgeRow[Key] extends Estimate ? Key : never;
}[keyof JudgeRow];

const SCOPES = { case: "one case", family: "one family", overall: "all cases" };

/** Each bias, the side on which it shows, and how to say so. */
const PULLS: [Measure, 1 | -1, string][] = [
  ["firstWins", 1, "The answer shown first wins too often"],
  ["firstWins", -1, "The answer shown first wins too seldom"],
  ["longerGain", 1, "The longer answer wins more often than it does with people"],
  ["longerGain", -1, "The shorter answer wins more often than it does with people"],
  ["ownProviderGain", 1, "A judge's own provider wins more often than it does with others"],
];

/** What the judges got wrong, where the bounds show it. */
export function trustFindings(result: VerdictsResult): string[] {
  const judges = result.judges.filter(({ judge }) => judge !== PANEL);
  const listed = (rows: JudgeRow[], text: (row: JudgeRow) => string): string | false =>
    rows.length > 0 && series(rows.map((row) => `${row.judge} (${text(row)})`), 4);
  const shown = (key: Measure, even: number, side: number): JudgeRow[] =>
    judges.filter((row) => excludes(row[key], even) && side * (row[key].value! - even) > 0)
      .sort((a, b) => side * (b[key].value! - a[key].value!));
  const share = (key: Measure) => (row: JudgeRow): string => percent(row[key].value);
  const gain = (key: Measure) => (row: JudgeRow): string => amount(row[key].value!, VERDICT_SCALE);
  const say = (start: string, list: string | false): string | false => list && `${start}: ${list}.`;

  const flippers = judges.filter((row) => row.flips > 0)
    .sort((a, b) => b.flipRate.value! - a.flipRate.value!);
  const lead = leadJudge(result);
  if (!lead) return [];
  const cycles = result.cycles.find(({ judge, cycles }) => judge === lead.judge && cycles > 0);
  const subject = lead.judge === PANEL ? "The panel" : lead.judge;
  return sentences(
    lead.labelled > 0 &&
      `${subject} matches people on ${integer(lead.agreed)} of ${count(lead.labelled, "case")}` +
        (lead.kappa === null ? "" : ` (kappa ${decimal(lead.kappa, 2)})`) +
        (lead.ungraded > 0 ? `, and left ${integer(lead.ungraded)} more ungraded.` : "."),
    say("Verdicts flip when the answers change places", listed(flippers, share("flipRate"))),
    ...PULLS.map(([key, side, start]) =>
      key === "firstWins"
        ? say(start, listed(shown(key, 0.5, side), share(key)))
        : say(start, listed(shown(key, 0, side), gain(key)))
    ),
    cycles &&
      `${subject} goes round in a circle on ${integer(cycles.cycles)} of ` +
        `${count(cycles.triples, "set")} of three systems, such as ` +
        `${[...cycles.examples[0], cycles.examples[0][0]].join(" over ")}.`,
  );
}

/** What could not be measured, and what the measures cannot show. */
export function trustNotes(
  { judges, providers, settings, denominators }: VerdictsResult,
): string[] {
  const has = (key: Measure): boolean => judges.some((row) => row[key].cases > 0);
  const isCompared = settings.judged === "side_by_side";
  const gaps = !isCompared ? [] : sentences(
    !has("flipRate") && "flips (judge each case in both orders)",
    !has("longerWins") &&
      "length bias (it needs chars_a and chars_b, and verdicts that are not ties)",
    !has("ownProviderGain") &&
      "preference for a judge's own provider (it needs " +
        `${option("provider", "NAME=PROVIDER")} where names do not say, and human labels or ` +
        "a neutral judge)",
  );
  const guessed = providers.filter(({ source }) => source === "name");
  return sentences(
    gaps.length > 0 && `Not measured: ${series(gaps)}.`,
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
  const intervals = `with bounds at ${confidence(settings.alpha)}`;
  return [
    ...tableView(`Agreement with human labels, ${intervals}`, measured(judges, "agreement"), {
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
    ...tableView(`Order, ${intervals}`, measured(judges, "flipRate", "firstWins"), {
      ...judge,
      Consistent: ifAny("flipRate", (row) => outOf(row.consistent, row.swapped)),
      Flips: share("flipRate"),
      "First answer wins": share("firstWins"),
    }, { isDetail: true }),
    ...tableView(
      `Length and provider, ${intervals}`,
      measured(judges, "longerWins", "ownProviderGain"),
      {
        ...judge,
        "Longer answer wins": share("longerWins"),
        "Points above people": gain("longerGain"),
        "Own provider, points above others": gain("ownProviderGain"),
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
      "In order AB": inOrder("agreedIncumbentFirst"),
      "In order BA": inOrder("agreedCandidateFirst"),
      Kappa: kappa,
      Consistent: ifAny("flipRate", (row) => outOf(row.consistent, row.swapped)),
    }, { isDetail: true }),
  ];
}
