import { CEILING_OVER_MEAN } from "../../analysis/cost/spend_ratio.ts";
import { count, dollars, duration, integer, percent } from "../../core/format.ts";
import type { RunResult } from "../../results/runner.ts";
import { sentences, tableView, type Wording } from "../wording.ts";
import {
  excludedTable,
  holdoutNote,
  retrySentence,
  spendSentence,
  stopSentences,
  wordDryRun,
} from "./bill.ts";
import { nextStep, shortPath } from "./next_step.ts";
import { wordProbe } from "./probe.ts";

/** A run in words. */
export function wordRun(result: RunResult): Wording {
  const { bill, rows, file, previous, denominators: { cases, planned, finished, heldOut } } =
    result;
  const work = `${count(planned, "trial")} on ${count(cases, "case")}`;
  const excluded = excludedTable(result.excludedChecks);
  if (bill.dryRun) {
    const wording = wordDryRun(bill, work, holdoutNote(heldOut));
    return { ...wording, tables: [...wording.tables, ...excluded] };
  }
  if (result.probe) return wordProbe(result, result.probe);
  const isHoldout = result.settings.study !== null;
  const isHarm = bill.stopped?.reason === "harm";
  const isWhole = finished === planned;
  const hasGaps = rows.some((row) => row.excluded > 0) && rows.some((row) => row.scored > 0);
  return {
    title: "Run",
    headline: (isWhole ? `Ran ${work}.` : `Stopped after ${integer(finished)} of ${work}.`) +
      (file ? ` The trials are in ${shortPath(file)}.` : ""),
    tone: isHarm ? "bad" : bill.stopped || hasGaps || bill.failed > 0 ? "open" : "plain",
    findings: sentences(
      ...stopSentences(bill),
      stageSentence(result),
      spendSentence(bill),
      !isHoldout && retrySentence(bill),
      previous?.isNew && `The results that these replace are in ${shortPath(previous.file)}.`,
      isWhole && previous && previous.changed.length > 0 && !previous.isGradedAlike &&
        "The checks or graders have changed since the previous run, so a difference from it may " +
          "be theirs and not a system's.",
    ),
    commands: sentences(
      file && (isWhole || isHarm) && stepAfter(result),
      ...isWhole ? regressionChecks(result) : [],
    ),
    tables: [
      ...tableView("By system", finished > 0 ? rows : [], {
        "System": ({ system }) => system,
        "Trials": ({ trials }) => integer(trials),
        "Scored": ({ scored }) => integer(scored),
        "Left out": ({ excluded }) => integer(excluded),
        "Failed outputs": !isHoldout && (({ outputFailures }) => integer(outputFailures)),
        "Mean score": !isHoldout && (({ meanScore }) => percent(meanScore, 1)),
        "Retries": rows.some((row) => row.retries > 0) && (({ retries }) => integer(retries)),
        "Cost": ({ cost }) => dollars(cost),
        "Median time": ({ medianLatencyMs }) => duration(medianLatencyMs),
      }),
      ...excluded,
    ],
    notes: sentences(
      ...rows.map(({ system, models }) =>
        models.length > 1 && `More than one model answered for ${system}: ${models.join(", ")}.`
      ),
      ...rows.map(({ system, costCap, cost, trials }) =>
        system !== result.settings.incumbent && costCap !== null &&
        costCap < CEILING_OVER_MEAN * cost! / trials &&
        `Its output limit keeps a call of ${system} under ${dollars(costCap)} on these ` +
          "inputs. Declaring that as its cost cap tightens a saving."
      ),
      isHoldout
        ? "A holdout's scores are for the gate to show."
        : rows.some(({ scored }) => scored > 0) &&
          "These means pool all banks and have no bounds: they decide nothing.",
      ...holdoutNote(heldOut),
    ),
    method: [],
  };
}

/** For each system whose results have changed, the command that checks it against its last run. */
function regressionChecks({ previous, rows, file }: RunResult): string[] {
  if (!previous) return [];
  const isOneSystem = rows.length === 1 && previous.systems.length === 1;
  return previous.changed.map((system) => {
    const choice = isOneSystem ? [] : ["--candidate", system];
    return nextStep("compare", previous.file, file!, ...choice, "--require", "not_worse");
  });
}

function stageSentence({ stage }: RunResult): string | undefined {
  if (!stage) return undefined;
  const which = `${stage.number} of ${stage.of}`;
  if (stage.outcome === "needs_labels") {
    return `Stage ${which} is run, and waits for people's labels.`;
  }
  if (stage.outcome === "refused") {
    return `Stage ${which} is run, but the gate refused it, and will say why.`;
  }
  return `The gate decided at stage ${which}: ${stage.outcome.replace("_", " ")}.` +
    (stage.number < stage.of ? " The later stages were not run." : "");
}

function stepAfter(
  { settings: { study, incumbent }, rows, file, needsLabels }: RunResult,
): string | false {
  if (study !== null) return nextStep(needsLabels ? "review" : "gate", study);
  if (rows.every(({ scored }) => scored === 0)) return false;
  const hasIncumbent = rows.length > 1 && rows.some(({ system }) => system === incumbent);
  const command = rows.length > 2 ? "rank" : "compare";
  return nextStep(command, file!, ...hasIncumbent ? ["--incumbent", incumbent] : []);
}
