import { listOf } from "../../core/error.ts";
import { count, dollars, integer } from "../../core/format.ts";
import { option } from "../../core/notice.ts";
import {
  ASSUMED_OUTPUT_TOKENS,
  type Bill,
  type ExcludedCheck,
  totalCost,
} from "../../results/runner.ts";
import { sentences, type TableView, tableView, type Wording } from "../wording.ts";

/** Dollars of which a part may be unknown. */
export function knownDollars(known: number, unpriced: number): string {
  if (unpriced === 0) return dollars(known);
  return known === 0 ? "an unknown amount" : `at least ${dollars(known)}`;
}

/** What was spent now, and what the journal saved. */
export function spendSentence({ calls, spent, unpriced, reused, reusedCost }: Bill): string {
  return sentences(
    calls === 0
      ? "No call was made, so $0 was spent now."
      : `Spent ${knownDollars(spent, unpriced)} on ${count(calls, "call")}.`,
    unpriced > 0 && `The cost of ${integer(unpriced)} of them is unknown.`,
    reused > 0 &&
      `${count(reused, "call")} came from the journal, and ` +
        `${reused === 1 ? "keeps" : "keep"} the cost paid ` +
        `then${reusedCost > 0 ? ` (${dollars(reusedCost)})` : ""}.`,
  ).join(" ");
}

/** Why work stopped, and how to go on; nothing if it came to its end. */
export function stopSentences({ stopped }: Bill): string[] {
  if (!stopped) return [];
  const wayOn = {
    budget:
      `Run it again with a higher ${option("budget")} to go on; no finished call is repeated. ` +
      "What is set aside for a model's call follows its max_output_tokens.",
    interrupted: "Run the same command to go on; no finished call is repeated.",
    blocked: "This is no quality failure. Then run it again; no finished call is repeated.",
    harm: "",
  }[stopped.reason];
  return [`${stopped.message} ${wayOn}`.trim()];
}

/** Running again does not by itself repeat a call that was given up on. */
export function retrySentence({ failed }: Bill): string | false {
  return failed > 0 &&
    `${count(failed, "call")} ran out of attempts. Add ${option("retryFailed")} for another round.`;
}

/** Says what was left alone. */
export function holdoutNote(heldOut: number): string[] {
  return sentences(
    heldOut > 0 &&
      `Left out: ${count(heldOut, "case")} of the holdout, which is kept for the gate.`,
  );
}

/** The checks that could not be evaluated. */
export function excludedTable(excluded: readonly ExcludedCheck[]): TableView[] {
  return tableView("Checks that could not be evaluated, and are left out of the score", excluded, {
    Check: ({ check }) => check,
    Cases: ({ cases }) => integer(cases.length),
    Why: ({ reason, cases }) => `${reason}: ${listOf(cases, 4)}`,
  });
}

/** A dry run in words. `what` is the work: `120 trials`. */
export function wordDryRun(bill: Bill, what: string, notes: readonly string[]): Wording {
  const { calls, spent, unpriced, reused, budget, targets } = bill;
  const ceiling = totalCost(targets.map((target) => target.ceiling));
  const likely = unpriced === 0 ? `about ${dollars(spent)}` : knownDollars(spent, unpriced);
  return {
    title: "Dry run",
    headline:
      `${what} would take ${count(calls, "call")} and cost ${calls === 0 ? "$0" : likely}. ` +
      "Nothing was called or written.",
    tone: "plain",
    findings: sentences(
      reused > 0 && `${count(reused, "more call is", "more calls are")} in the journal already.`,
      unpriced > 0 &&
        `The cost of ${count(unpriced, "call")} is unknown: give those a price or a cost_per_call.`,
      calls > 0 && ceiling !== null && ceiling > spent * 1.001 &&
        `If every answer ran to its limit, it would be ${dollars(ceiling)}.`,
      budget !== null && spent > budget &&
        `A budget of ${dollars(budget)} would probably stop it before the end.`,
    ),
    tables: tableView("Calls to make", targets.filter((target) => target.calls > 0), {
      "To": ({ target }) => target,
      "Calls": ({ calls }) => integer(calls),
      "Likely cost": ({ spent, unpriced }) => dollars(unpriced > 0 ? null : spent),
      "At most": ({ ceiling }) => dollars(ceiling),
    }),
    notes: [
      ...notes,
      "Retries and further tool steps come on top. A model that has not answered yet is taken to " +
      `write ${ASSUMED_OUTPUT_TOKENS} tokens; after a few real calls, its own mean is used.`,
    ],
    method: [],
  };
}
