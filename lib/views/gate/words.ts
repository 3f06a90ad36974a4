import { integer, percent, plain, series } from "../../core/format.ts";
import type { TestedRow } from "../../gate/evidence/measure.ts";
import type { GateResult } from "../../results/receipt.ts";
import { ARMS } from "../../trials/pairing/arms.ts";
import {
  boundsHeader,
  difference,
  differenceRange,
  exactAmount,
  resultCell,
  scaleNote,
  score,
} from "../scores.ts";
import { answerWording, sentences, type TableView, tableView, type Wording } from "../wording.ts";
import { gateAnswer } from "./answer.ts";
import { expirySentence } from "./expiry.ts";
import { hasLapsed, isCautious, shownRows } from "./lead_figures.ts";
import { isMoot, ruleCell, ruleTitle, weighedRules, whatRuleSaw } from "./rules.ts";

/** A gate's decision in words: its first screen, then its evidence. */
export function wordGate(decision: GateResult): Wording {
  const { settings, limitations, claim } = decision;
  const answer = gateAnswer(decision);
  const findings = sentences(...answer.findings!, answer.expires && expirySentence(answer.expires));
  const rows = shownRows(decision, [...decision.parity, ...decision.otherBanks]);
  const tables = [...qualityTables(decision), ...ruleTables(decision), ...recordTables(decision)];
  return {
    ...answerWording({ ...answer, findings }),
    title: "Decision",
    tables: hasLapsed(decision) ? tables.map(withoutGoodNews) : tables,
    notes: sentences(
      rows.some((row) => isCautious(row, settings)) &&
        "The worst case is what decides. It counts lost trials and other models' answers against " +
          "the candidate, and allows for failures that large families of related cases could hide.",
      ...rows.filter((row) => row.families < row.cases).slice(0, 3).map((row) =>
        `The ${integer(row.cases)} ${row.name} cases come in families of related ones, and count ` +
        `as ${integer(row.effectiveFamilies)} independent cases.`
      ),
      ...limitations.filter((text) => !claim.includes(text)),
      decision.verdict !== "invalid" && scaleNote(settings),
    ),
    method: [
      "The rules were frozen before the systems were run on the holdout: cases that were kept " +
      "from their builders. Invalid evidence decides first, then any harm, then quality within " +
      "the margin everywhere that the contract names, together with a declared benefit. Each " +
      `bound is one-sided at alpha ${plain(settings.alpha)}, counts a family of related cases ` +
      "as one independent unit, and scores the candidate's lost trials at the bottom. Benefits " +
      "share that alpha, and so do stages. The bound's error rate is measured by simulation, not proved.",
    ],
  };
}

function withoutGoodNews(table: TableView): TableView {
  const rows = table.rows.map((row) =>
    row.map((cell) => typeof cell !== "string" && cell.tone === "good" ? cell.text : cell)
  );
  return { ...table, rows };
}

function qualityTables(decision: GateResult): TableView[] {
  const { settings, composition, verdict, outcome } = decision;
  const parity = shownRows(decision, decision.parity);
  const others = shownRows(decision, decision.otherBanks);
  const columns = {
    On: (row: TestedRow) => row.name,
    Incumbent: (row: TestedRow) => score(row.incumbentMean, settings),
    Candidate: (row: TestedRow) => score(row.candidateMean, settings),
    [boundsHeader(settings.alpha)]: (row: TestedRow) => differenceRange(row, settings),
    "At worst": [...parity, ...others].some((row) => isCautious(row, settings)) &&
      ((row: TestedRow) => difference(row.worstCaseBound, settings)),
    Margin: (row: TestedRow) => exactAmount(row.margin, settings),
    Cases: (row: TestedRow) => integer(row.cases),
    Result: (row: TestedRow) => resultCell(row, settings),
  };
  const hasClaim = verdict === "pass" || outcome === "limited_go";
  return [
    ...tableView("Where the loss must be within the margin that you allow", parity, columns),
    ...tableView("Other cases, on which nothing is claimed", others, columns),
    ...tableView("The cases against production traffic", composition?.rows ?? [], {
      "Request type": (row) => row.name,
      Traffic: (row) => percent(row.trafficShare),
      "Share of cases": (row) => percent(row.holdoutShare),
      Cases: (row) => integer(row.cases),
      Claim: hasClaim &&
        ((row) => !row.inScope ? "out of scope" : row.cases > 0 ? "covered" : "not covered"),
    }, { isDetail: true }),
  ];
}

function ruleTables(decision: GateResult): TableView[] {
  const { settings, rules, denominators, decidedBy } = decision;
  const weighed = weighedRules(decision);
  const regressed = weighed.find(({ name }) => name === "core_regressions")?.figures.cases as
    | string[]
    | undefined;
  const isOpen = ({ result }: GateResult["rules"][number]): boolean =>
    result === "fail" || result === "inconclusive";
  const table = (caption: string, shown: typeof rules, isDetail: boolean): TableView[] =>
    tableView(caption, shown, {
      Rule: ruleTitle,
      Result: (rule) => isMoot(rule, decision) ? "not counted" : ruleCell(rule),
      "What it saw": (rule) =>
        whatRuleSaw(rule, decision) +
        (rule.stage !== "promotion" && rule.result === "fail" && rule.name !== decidedBy
          ? ` ${rule.next}`
          : ""),
    }, { isDetail });
  return [
    ...table("Rules that were not met", weighed.filter(isOpen), false),
    ...table(
      weighed.some(isOpen) ? "The other rules" : "The rules",
      weighed.filter((rule) => !isOpen(rule)),
      true,
    ),
    ...tableView("Trials", ARMS, {
      System: (arm) => settings[arm],
      Scored: (arm) => integer(denominators[arm].scored),
      "Output failures": (arm) => integer(denominators[arm].outputFailures),
      Excluded: (arm) => integer(denominators[arm].excluded),
      Missing: (arm) => integer(denominators[arm].missing),
    }, { isDetail: true }),
    ...tableView("Core cases that regressed", regressed?.length ? [regressed] : [], {
      Cases: (ids) => series(ids, 40),
    }, { isDetail: true }),
  ];
}

/** The stored claim, word for word. Its figures are in score units, with their signs. */
function recordTables({ claim }: GateResult): TableView[] {
  return tableView("The claim as the receipt records it", [claim], {
    "Word for word, in score units": (text) => `“${text}”`,
  }, { isDetail: true });
}
