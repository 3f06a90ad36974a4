import { listOf, ParityError } from "../core/error.ts";
import { count } from "../core/format.ts";
import { notice, option } from "../core/notice.ts";
import { checkOptions } from "../core/options.ts";
import { orNull } from "../core/result.ts";
import { agreedValues } from "../trials/check/case_columns.ts";
import { type Label, Labels } from "../table/columns.ts";
import { labelColumn } from "../table/frame.ts";
import { costPerRow, type CostRules } from "../trials/cost/row_costs.ts";
import { ruleFor } from "../table/schema.ts";
import { type Table, tableFacts } from "../table/table.ts";
import { toTrialFrame, toTrialTable } from "../trials/check/trial_frame.ts";
import { CASE_COLUMNS, TRIAL_SCHEMA } from "../trials/schema/trial_schema.ts";
import { trialsFrom } from "../trials/trials_from.ts";
import { type Judging, readJudging } from "./verdicts/judging.ts";
import { castPanelVotes, type PanelOptions } from "./panel/votes.ts";
import { VERDICT_SCHEMA } from "./verdicts/schema.ts";
import { isVote } from "./verdicts/votes.ts";

/** Options for `judgedTrials`. */
export interface JudgedTrialsOptions extends PanelOptions, Omit<CostRules, "costCap"> {
  /** The trials whose answers were judged. They give costs, and case columns that verdicts lack. */
  trials?: Table;
}

const AS_JUDGED = notice(
  "as_judged",
  "These scores are judges' verdicts, so every result is as judged. A judge's " +
    "errors hide differences: verdicts alone cannot show that a candidate is as good.",
);

/**
 * The panel's side-by-side verdicts as a trial table, for `rank` and `route`. Holdout rows are left
 * out, and every pair must have the same incumbent.
 *
 * - **Scores.** The incumbent scores 0 on every case. A candidate scores +1, 0 or -1 for better,
 *   same or worse, so its paired difference is exactly that. A case that the panel did not settle
 *   has the status `ungraded`, never a tie. `accepted` is true unless the answer was worse.
 * - **Range.** The table carries the range -1 to 1. A default margin of 5% of that would be 0.1, so
 *   pass `JUDGED_MARGIN` where the user gives none.
 * - **Arms.** `tableFacts(table).systemsByInput[0]` is the incumbent.
 * - **As judged.** Every row has `as_judged` true, which survives filters and CSV and which
 *   `isJudged` tests, and the table carries a warning into every result. A result on such a table
 *   must say "as judged" and never `non_inferior`.
 * - **Cost** is the mean `cost_usd` of the system's `trials` on the case, and unknown without them.
 *
 * ```ts
 * import { compare, judgedTrials, readVerdicts } from "@parity-kit/parity";
 *
 * const verdicts = await readVerdicts("data/judges/verdicts.csv");
 * console.log(compare(judgedTrials(verdicts), { incumbent: "large" }).rows[0].difference);
 * ```
 */
export function judgedTrials(verdicts: Table, options: JudgedTrialsOptions = {}): Table {
  options = checkOptions("judgedTrials", options, [
    "incumbent",
    "candidate",
    "panel",
    "trials",
    "reviewRate",
    "gradingInProduction",
  ]);
  const judging = readJudging(verdicts, options);
  const { frame, pairs, pairOfItem, rowOfItem } = judging;
  const incumbent = requireOneIncumbent(judging);
  const { settled } = castPanelVotes(judging, options.panel);
  const costOf = options.trials && caseCosts(options.trials, options);
  const carried = carriedColumns(judging);
  const describe = options.trials && caseDescriptions(options.trials);
  const variant = labelColumn(frame, "variant");
  const trial = labelColumn(frame, "trial");

  const incumbentRows = new Map<string, object>();
  const candidateRows: object[] = [];
  settled.forEach((vote, item) => {
    const { candidate, isChosen } = pairs[pairOfItem[item]];
    if (!isChosen) return;
    const row = rowOfItem[item];
    const id = judging.cases.at(row);
    const described = describe?.(id) ?? {};
    for (const column of carried) {
      // A case that either table holds out stays held out.
      if (column.name === "partition" && described.partition === "holdout") continue;
      described[column.name] = column.at(judging.cases.codes[row]) ?? described[column.name] ??
        null;
    }
    const trialOf = (system: string, score: number | null): object => ({
      case_id: id,
      ...described,
      ...variant && { variant: variant.at(row) },
      ...trial && { trial: trial.at(row) },
      system,
      score,
      status: score === null ? "ungraded" : "ok",
      accepted: score === null ? null : score >= 0,
      ...costOf && { cost_usd: costOf(id, system), ...costOf(id, system) === 0 && { free: true } },
      as_judged: true,
    });
    const key = JSON.stringify([id, variant?.at(row), trial?.at(row)]);
    if (!incumbentRows.has(key)) incumbentRows.set(key, trialOf(incumbent, 0));
    candidateRows.push(trialOf(candidate, isVote(vote) ? vote : null));
  });

  const table = trialsFrom([...incumbentRows.values(), ...candidateRows], { range: [-1, 1] });
  const checked = toTrialFrame(table);
  const { holdoutRows } = judging;
  const leftOut = holdoutRows > 0
    ? [
      notice("holdout_left_out", `Left out: ${count(holdoutRows, "verdict")} on holdout cases.`, {
        holdoutRows,
      }),
    ]
    : [];
  const warnings = [...judging.warnings, ...leftOut, AS_JUDGED];
  const systemsByInput = [incumbent, pairs.find((pair) => pair.isChosen)!.candidate] as const;
  return toTrialTable(checked, { ...tableFacts(table), warnings, systemsByInput });
}

function requireOneIncumbent({ judged, pairs }: Judging): string {
  if (judged === "single") {
    throw new ParityError(
      "not_pairable",
      "These verdicts grade single answers, so they compare no systems. Give them as trials, " +
        "with a score of pass or fail.",
    );
  }
  const chosen = pairs.filter((pair) => pair.isChosen);
  const incumbents = [...new Set(chosen.map((pair) => pair.incumbent))];
  if (incumbents.length === 1 && chosen.every((pair) => pair.candidate !== pair.incumbent)) {
    return incumbents[0];
  }
  throw new ParityError(
    "ambiguous_input",
    "Every verdict must compare a candidate with one other system, the incumbent. Name it with " +
      `${option("incumbent")}: ${listOf([...new Set(chosen.flatMap((pair) => pair.names))])}.`,
  );
}

/** What describes a case, by the code of its id: a router may use any of it. */
function carriedColumns({ frame, cases }: Judging): Labels[] {
  return [...frame.columns].flatMap(([name, column]) => {
    const isOwn = !ruleFor(VERDICT_SCHEMA, name) && !ruleFor(TRIAL_SCHEMA, name) &&
      !/^(human|check|judge)[_.]|^as_judged$/.test(name);
    const isCarried = isOwn || CASE_COLUMNS.some((known) => known === name);
    const agreed = isCarried && column instanceof Labels && agreedValues(column, cases);
    return agreed && "perKey" in agreed && agreed.perKey.codes.some(Boolean) ? agreed.perKey : [];
  });
}

/** The family, partition and other case columns that the trials give a case. */
function caseDescriptions(trials: Table): (id: Label) => Record<string, Label> {
  const { cases, caseColumns } = toTrialFrame(trials);
  const codeOf = new Map(cases.values.map((id, code) => [id, code]));
  return (id) =>
    Object.fromEntries([...caseColumns].map(([name, of]) => [name, of.at(codeOf.get(id) ?? 0)]));
}

/** A system's mean cost per trial on a case, retries included; `null` if any of it is unknown. */
function caseCosts(
  trials: Table,
  rules: CostRules,
): (id: Label, system: string) => number | null {
  const frame = toTrialFrame(trials);
  const { known, gap, isBareZero } = costPerRow(frame, rules);
  const totals = new Map<string, { spend: number; trials: number }>();
  for (let row = 0; row < frame.length; row++) {
    if (frame.lastAttempt[row] < 0) continue;
    const key = JSON.stringify([frame.cases.at(row), frame.systems.at(row)]);
    const total = totals.get(key) ?? { spend: 0, trials: 0 };
    total.spend += gap[row] || isBareZero[row] ? NaN : known[row];
    if (frame.lastAttempt[row] === row) total.trials++;
    totals.set(key, total);
  }
  return (id, system) => {
    const total = totals.get(JSON.stringify([id, system]));
    return total ? orNull(total.spend / total.trials) : null;
  };
}
