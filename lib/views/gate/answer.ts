/** The one summary of a receipt. Its page, the terminal, Markdown and the index all show this. */

import { capitalized, dollars, integer, series } from "../../core/format.ts";
import { claimedRows } from "../../gate/claim.ts";
import { METHOD } from "../../gate/decide.ts";
import type { TestedRow } from "../../gate/evidence/measure.ts";
import type { Signature } from "../../gate/records.ts";
import type { GateResult } from "../../results/receipt.ts";
import type { Answer, KeyFigure, Tone } from "../../results/report.ts";
import {
  confidence,
  costChange,
  difference,
  differenceRange,
  exactAmount,
  RESULT_CELLS,
  score,
  whatBoundsShow,
} from "../scores.ts";
import { sentences } from "../wording.ts";
import { claimSentences } from "./claims.ts";
import { DECIDE_AGAIN, expiredAnswer } from "./expiry.ts";
import { isCautious, isShownWorse, leadRow, makesClaim, statedCost } from "./lead_figures.ts";
import { theCases, whatRuleSaw } from "./rules.ts";

const HARMS: Record<string, string> = {
  early_stop: "was so much worse that the run was stopped",
  blocking_events: "did something that the contract forbids",
  adverse_misses: "missed a finding that it must never miss",
  core_regressions: "regressed on more cases than you allow",
};

/** What the words of some rules mean. */
const TERMS: [rules: RegExp, meaning: string][] = [
  [/adverse/, "An adverse case holds a planted problem, which a system must find."],
  [/^holdout/, "The holdout is the cases that were kept back for this decision."],
];

const SHADOW_TRAFFIC = "Run both systems on real requests, serve only the incumbent's answers, " +
  "and give that log to parity monitor";

/** The first screen of a receipt. */
export function gateAnswer(decision: GateResult): Answer {
  const { settings, expires, isExpired, superseded } = decision;
  const tiles = [qualityFigure(decision), costFigure(decision)].filter((tile) => tile !== null);
  const said = gateHeadline(decision);
  const answer: Answer = {
    title: settings.decision,
    label: `Receipt · ${settings.evalId}`,
    headline: superseded ? `No longer holds under today's rules. It said: “${said}”` : said,
    tone: gateTone(decision),
    summary: reason(decision),
    findings: sentences(
      ...superseded ? [superseded] : claimSentences(decision),
      !superseded && decision.method < METHOD &&
        "It was decided under earlier rules: parity verify says what today's make of it.",
      whoSigned(decision.signatures),
    ),
    next: nextStep(decision),
    expires,
    figures: [
      ...tiles.map((tile): KeyFigure => superseded ? { ...tile, tone: "plain" } : tile),
      {
        label: "Last valid day",
        value: expires,
        detail: "if neither system changes",
        tone: "plain",
      },
    ],
  };
  return isExpired ? expiredAnswer(answer, expires) : answer;
}

/** The outcome in one sentence. */
export function gateHeadline(decision: GateResult): string {
  const { verdict, outcome, decidedBy, parity, settings: { candidate, incumbent } } = decision;
  if (verdict === "invalid") {
    return "Hold: the evidence is invalid, so it says nothing about the candidate.";
  }
  if (makesClaim(decision)) {
    const once = unsigned(decision).length > 0 ? ", once it is signed" : "";
    const cases = theCases(claimedRows(decision, parity));
    const can = `${candidate} can replace ${incumbent} on ${cases}`;
    return outcome === "promote" ? `Promote${once}: ${can}.` : `Limited go${once}: ${can} only.`;
  }
  const row = leadRow(decision);
  if (outcome === "shadow") {
    const why = verdict === "pass"
      ? "is good enough, but not shown to be worth the change"
      : row && isShownWorse(row, decision.settings)
      ? "is worse, perhaps by more than you allow"
      : "is not shown to be good enough";
    return `Shadow: keep ${incumbent} for now; ${candidate} ${why}.`;
  }
  const why = HARMS[decidedBy] ??
    (row?.result === "inferior"
      ? `is worse than you allow on ${theCases([row])}`
      : (statedCost(decision)?.lower ?? 0) > 1
      ? "costs more"
      : "shows no benefit worth the change");
  return `Hold: keep ${incumbent}, because ${candidate} ${why}.`;
}

/** `Ann (decision owner)`. */
export function signerName({ name, role }: Signature): string {
  return `${name} (${role.replace("_", " ")})`;
}

/** Who has signed, and who has not. `null`: the signatures were not at hand. */
export function whoSigned(signatures: readonly Signature[] | null): string {
  if (signatures === null) return "Its signatures are not at hand here: parity verify checks them.";
  if (signatures.length === 0) return "Unsigned: the contract names no signers.";
  const [valid, missing, invalid] = (["valid", "missing", "invalid"] as const).map((wanted) =>
    series(signatures.filter(({ state }) => state === wanted).map(signerName))
  );
  return sentences(
    valid && `Signed by ${valid}.`,
    missing && `Not signed by ${missing}.`,
    invalid && `The signature given for ${invalid} is invalid.`,
  ).join(" ");
}

function gateTone(decision: GateResult): Tone {
  const waiting = unsigned(decision);
  const isSpoiled = decision.superseded || waiting.some(({ state }) => state === "invalid");
  if (isSpoiled || decision.outcome === "hold") return "bad";
  return decision.outcome === "promote" && waiting.length === 0 ? "good" : "open";
}

function unsigned({ signatures }: GateResult): Signature[] {
  return signatures?.filter(({ state }) => state !== "valid") ?? [];
}

/** What the deciding rule saw, unless the quality says it, and then the quality. */
function reason(decision: GateResult): string {
  const { rules, decidedBy, verdict } = decision;
  const deciding = rules.find(({ name }) => name === decidedBy)!;
  const row = leadRow(decision);
  const isToldByRule = verdict === "invalid" || decidedBy in HARMS || decidedBy === "futility" ||
    (decidedBy === "benefit" && !makesClaim(decision));
  return sentences(
    isToldByRule && whatRuleSaw(deciding, decision),
    isToldByRule && TERMS.find(([rules]) => rules.test(decidedBy))?.[1],
    row && qualitySentences(row, decision),
  ).join(" ");
}

function qualitySentences(row: TestedRow, { settings }: GateResult): string {
  const { candidate, incumbent } = settings;
  const on = `On ${theCases([row])}`;
  if (row.lower === null || row.upper === null) return `${on}, nothing is settled: ${row.reason}.`;
  const levels = `${candidate} scores ${score(row.candidateMean, settings)} and ` +
    `${incumbent} ${score(row.incumbentMean, settings)}`;
  return sentences(
    row.candidateMean !== null && `${on}, ${levels}.`,
    `${row.candidateMean === null ? `${on}, allowing` : "Allowing"} for chance, ${candidate} is ${
      whatBoundsShow(row.lower, row.upper, settings)
    }, ` +
      `and you allow a loss of ${exactAmount(row.margin, settings)}.`,
    isCautious(row, settings) &&
      `With lost trials and related cases counted against it, it may be ` +
        `${difference(row.worstCaseBound, settings)}.`,
    row.reason && `${capitalized(row.reason)}.`,
  ).join(" ");
}

function nextStep(decision: GateResult): string {
  const { outcome, verdict, decidedBy, rules, settings: { candidate, incumbent } } = decision;
  if (decision.superseded) return DECIDE_AGAIN;
  if (decision.repeatAllowed) {
    return "One repeat is allowed: run only the excluded and missing trials again, and give the " +
      "gate the same results with those filled in.";
  }
  if (makesClaim(decision)) {
    const waiting = series(unsigned(decision).map(({ name }) => name));
    const cases = theCases(claimedRows(decision, decision.parity));
    const act = outcome === "promote"
      ? `switch ${cases} to ${candidate}, and confirm on production traffic with parity monitor.`
      : `send only ${cases} to ${candidate}, keep ${incumbent} as a fallback, and watch it ` +
        "with parity monitor.";
    return waiting ? `Have ${waiting} sign it with parity sign. Then ${act}` : capitalized(act);
  }
  const deciding = rules.find(({ name }) => name === decidedBy)!;
  if (outcome === "shadow" && deciding.result === "not_applicable") {
    return "Name a benefit under benefit_gate in the contract, and decide again on fresh cases.";
  }
  if (outcome === "shadow" && decidedBy !== "no_inferior_row" && decidedBy !== "futility") {
    const row = leadRow(decision);
    return verdict !== "pass" && row && isShownWorse(row, decision.settings)
      ? `Improve ${candidate}, or gather more evidence. ${SHADOW_TRAFFIC}.`
      : `${SHADOW_TRAFFIC}. Or decide again on more, fresh cases.`;
  }
  return deciding.next!;
}

function qualityFigure(decision: GateResult): KeyFigure | null {
  const { settings } = decision;
  const row = leadRow(decision);
  if (!row) return null;
  const { tone } = RESULT_CELLS[row.result];
  return {
    label: `Quality on ${row.name}`,
    value: difference(row.difference, settings),
    detail: row.lower === null
      ? `over ${integer(row.cases)} cases, with no bounds`
      : `${differenceRange(row, settings)}, with ${confidence(settings.alpha)}, over ` +
        `${integer(row.cases)} cases`,
    tone: tone === "good" && decision.outcome === "hold" ? "plain" : tone,
  };
}

function costFigure(decision: GateResult): KeyFigure | null {
  const cost = statedCost(decision);
  if (!cost) return null;
  const isLimited = decision.outcome === "limited_go";
  const isDearer = (cost.lower ?? 0) > 1;
  const dollarsEach = !isLimited && decision.cost &&
    `${dollars(decision.cost.candidate)} against ${dollars(decision.cost.incumbent)}`;
  const status = cost.isClaimed || isDearer ? "as observed" : "as observed, and not claimed";
  return {
    label: `Cost per accepted task on ${isLimited ? leadRow(decision)!.name : "core"}`,
    value: costChange(cost.ratio),
    detail: sentences(dollarsEach, status).join(", "),
    tone: cost.isClaimed ? "good" : isDearer ? "bad" : "plain",
  };
}
