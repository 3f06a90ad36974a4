import { dirname } from "node:path";
import { capitalized, count, integer, percent, series, UNKNOWN } from "../../core/format.ts";
import type { FrozenFile } from "../../gate/records.ts";
import type { CustodyResult } from "../../results/receipt.ts";
import type { Deletion, FreezeResult, LedgerResult } from "../../results/study.ts";
import { MOST_STAGES } from "../../stats/bounds/stages.ts";
import { whoSigned } from "../gate/answer.ts";
import { expirySentence } from "../gate/expiry.ts";
import { nextStep, shortPath } from "../runner/next_step.ts";
import { sentences, type TableView, tableView, type Wording } from "../wording.ts";
import { sizingTable } from "./planning.ts";

/** A receipt's custody and signatures in words. */
export function wordCustody(result: CustodyResult): Wording {
  const { signatures, sizing, quarantined } = result;
  return {
    title: "Custody",
    headline: `The rules were frozen on ${minute(result.frozenAt)}, and the results opened on ` +
      `${minute(result.openedAt)}.`,
    tone: "plain",
    findings: [
      whoSigned(signatures),
      `${expirySentence(result.expires)} It ends sooner on ` +
      `${series(result.rerunTriggers, 12).replace(/ and (?!.* and )/, " or ")}.`,
      `${result.custodian} kept the holdout: the cases that the systems' builders must not see. ` +
      `The ledger had ${count(result.denominators.ledgerEntries, "entry", "entries")} before ` +
      "the opening.",
    ],
    tables: [
      ...tableView("Signatures", signatures, {
        Role: ({ role }) => capitalized(role.replace("_", " ")),
        Name: ({ name }) => name,
        Signature: ({ state }) => ({
          text: state === "missing" ? "not signed" : state,
          tone: state === "valid" ? "good" : state === "missing" ? "open" : "bad",
        }),
        "Public key": ({ publicKey }) => publicKey,
      }),
      ...tableView("Cases taken out for both systems", quarantined, {
        Case: (entry) => entry.case_id,
        When: (entry) => entry.afterFreeze ? "after the freeze" : "before the freeze",
        Reason: (entry) => entry.reason,
      }),
      ...sizingTable(sizing, result.settings).map((table) => ({ ...table, isDetail: true })),
      ...filesTable(result.rows),
    ],
    notes: [
      `Receipt ${result.receiptId}; preregistration ${result.preregistrationHash}.`,
      "Anyone can edit a page. To check this one, with the receipt and signatures that it " +
      "carries, give its file to parity verify.",
    ],
    method: [],
  };
}

/** A freeze in words. */
export function wordFreeze(result: FreezeResult): Wording {
  const { settings, denominators, rehearsal, lowPower, plan, contamination: searched } = result;
  const { stages, scoredBy } = result;
  const trials = plan.reduce(
    (total, bank) => total + 2 * bank.cases * bank.variants * bank.trials,
    0,
  );
  const state = result.isNew
    ? "is frozen"
    : `was frozen on ${minute(result.frozenAt)}, and has not changed`;
  const grouped = denominators.families < denominators.cases
    ? ` in ${count(denominators.families, "family", "families")}`
    : "";
  return {
    title: "Freeze",
    headline: `${settings.evalId} ${state}: ` +
      `${count(denominators.cases, "holdout case")}${grouped}.`,
    tone: lowPower.length > 0 ? "open" : "good",
    findings: sentences(
      searched &&
        `Answer keys were searched for in ${count(searched.cases, "case")} and ` +
          `${count(searched.sharedTexts, "shared text")}. That cannot see a reworded key, what ` +
          "an application looks up, or training data.",
      ...lowPower.map((fault) => `Accepted as low power: ${fault.replace(/\.?$/, ".")}`),
      rehearsal &&
        `In ${integer(rehearsal.runs)} rehearsals, an equal candidate was promoted ` +
          `${percent(rehearsal.rows[0].promote)} of the time, and one that is a margin ` +
          `worse ${percent(rehearsal.rows[1].promote)}.`,
      stages &&
        `It is run in ${stages.cases.length} stages, of ${
            series(stages.cases.map(integer), MOST_STAGES)
          } ` +
          `cases, and may be decided after any. ${shortPath(stages.file)} lists them.`,
      `Next: commit the study with its ledger, run both systems on ${
        stages ? "stage 1" : `the holdout (${count(trials, "trial")})`
      }, ` +
        `and give the results to ${scoredBy ? "parity review, and then to " : ""}parity gate.`,
    ),
    commands: sentences(
      result.runFile && nextStep("run", "--study", dirname(result.preregistration)),
    ),
    tables: [
      ...sizingTable({ ...settings, rows: result.rows }, settings),
      ...tableView("To run, for each system", plan, {
        Bank: (row) => row.bank,
        Cases: (row) => integer(row.cases),
        Wordings: (row) => integer(row.variants),
        Repeats: (row) => integer(row.trials),
      }),
      ...filesTable(result.files),
    ],
    notes: [],
    method: [],
  };
}

/** A ledger in words. */
export function wordLedger(result: LedgerResult): Wording {
  if (result.deletion) return wordDeletion(result.deletion);
  const { rows, denominators, settings, recipients = [] } = result;
  const { holdoutCases, available, used, exposed, quarantined } = denominators;
  const hasDeletions = rows.some(({ type }) => type === "delete");
  const lost = sentences(
    used && `${integer(used)} opened`,
    exposed && `${integer(exposed)} exposed`,
    quarantined && `${integer(quarantined)} quarantined${hasDeletions ? " or deleted" : ""}`,
  );
  return {
    title: "Ledger",
    headline: holdoutCases === 0
      ? "There are no holdout cases."
      : `${integer(available)} of ${count(holdoutCases, "holdout case")} can still ` +
        `decide${lost.length > 0 ? `; ${series(lost)}` : ""}.`,
    tone: "plain",
    findings: sentences(
      holdoutCases > 0 &&
        "The holdout is the cases kept back for the gate. Each decides once, and only while the " +
          "systems' builders have not seen it.",
      rows.length === 0 && "Nothing is recorded yet. The first run or freeze starts the ledger.",
    ),
    tables: [
      ...recipientsTable(recipients),
      ...tableView("Entries, newest first", rows.filter(({ type }) => type !== "sent").reverse(), {
        "No.": (row) => `${row.entry}`,
        When: (row) => minute(row.date),
        What: (row) => row.type,
        Detail: (row) => row.detail + (row.by ? ` (${row.by})` : ""),
      }),
    ],
    notes: sentences(
      rows.some(({ type }) => type === "open") &&
        "An opening is a pass only if quality held everywhere. Its receipt says what may be done.",
      settings.head &&
        `The chain of hashes is whole, and ends in ${settings.head.slice(0, 16)}. It ` +
          "shows only what was recorded.",
    ),
    method: [],
  };
}

function recipientsTable(recipients: LedgerResult["recipients"]): TableView[] {
  const byRecipient = Map.groupBy(recipients, ({ target, host }) => `${target} ${host}`);
  return tableView("Who has received cases", [...byRecipient.values()], {
    Recipient: ([{ target }]) => target,
    Maker: ([{ maker }]) => maker ?? UNKNOWN,
    Host: ([{ host }]) => host?.replace(/:443$/, "") ?? "your application",
    Partitions: (own) =>
      [...new Set(own.map(({ partition }) => partition ?? "unsplit"))].join(", "),
    Last: (own) => own.map(({ last }) => last.slice(0, 10)).sort().at(-1)!,
  });
}

function wordDeletion({ cases, leftHoldout, cleaned, notCleaned }: Deletion): Wording {
  const remaining = notCleaned.length > 0
    ? ` ${count(notCleaned.length, "other place")} may still hold it.`
    : "";
  const done = cleaned.length > 0
    ? `Deleted the text of ${count(cases.length, "case")} from ${count(cleaned.length, "file")}.`
    : `The text of ${count(cases.length, "case")} had been deleted already.`;
  return {
    title: "Deletion",
    headline: cases.length === 0 ? "No case is due for deletion." : done + remaining,
    tone: notCleaned.length > 0 ? "open" : "plain",
    findings: sentences(
      leftHoldout > 0 &&
        `${count(leftHoldout, "holdout case")} left both systems, as in a quarantine. The gate ` +
          "refuses a holdout that has lost more than a tenth since its freeze.",
    ),
    tables: [
      ...tableView("For you to remove", notCleaned, {
        Place: (file) => file.path,
        Why: (file) => file.reason,
      }),
      ...tableView("Cleaned", cleaned, {
        File: (file) => file.path,
        Rows: (file) => integer(file.rows),
      }),
    ],
    notes: sentences(
      cases.length > 0 &&
        "Ids, labels and scores stay, so receipts still verify. Version control, backups and " +
          "the providers that parity ledger lists keep their own copies.",
    ),
    method: [],
  };
}

function filesTable(files: readonly FrozenFile[]): TableView[] {
  return tableView("Frozen files", files, {
    File: (file) => file.path,
    Role: (file) => file.role,
    "SHA-256": (file) => `${file.sha256.slice(0, 16)}…`,
  }, { isDetail: true });
}

function minute(date: string): string {
  return `${date.slice(0, 10)} ${date.slice(11, 16)} UTC`;
}
