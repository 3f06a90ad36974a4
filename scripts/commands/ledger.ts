import { listOf, ParityError, quote } from "../../lib/core/error.ts";
import { ACTIONS, ledger } from "../../lib/study/ledger/ledger.ts";
import { wordLedger } from "../../lib/views/study/custody.ts";
import { defineCommand } from "../cli/command.ts";
import { text, toggle } from "../cli/flags.ts";
import { print } from "../cli/output.ts";

export default defineCommand({
  usage: "ledger STUDY [access|expose|quarantine|retire|delete] [CASE...]",
  about:
    "Shows and checks the custody ledger, or adds to it. access: someone entitled to read the " +
    "holdout. expose: a builder saw these cases, so their families leave it. quarantine: these " +
    "cases are broken, and leave both arms before the opening. retire: used and exposed cases " +
    "move to development. delete: these cases' text is removed from the study, for good.",
  examples: [
    "parity ledger my-study",
    'parity ledger my-study quarantine case-0107 --reason "fixture is empty"',
    'parity ledger my-study delete case-0042 --reason "erasure request 118"',
  ],
  arguments: [1, Infinity],
  flags: {
    reason: text("TEXT", "Why; the ledger keeps it"),
    due: toggle("With delete: every case whose retain_until has passed"),
    by: text("NAME", "Who (default: the contract's custodian)"),
  },
  async run([study, word, ...cases], flags) {
    const action = ACTIONS.find((action) => action === word);
    if (!action && ((word ?? flags.reason) !== undefined || flags.due)) {
      throw new ParityError(
        "invalid_option",
        `After the study comes one of ${listOf(ACTIONS)}, but got ${quote(word ?? "")}.`,
      );
    }
    print(await ledger(study, action && { ...flags, action, cases }), wordLedger, flags);
  },
});
