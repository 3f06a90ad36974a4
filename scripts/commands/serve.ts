import { reportServer } from "../../lib/server/app.ts";
import { requireFolder } from "../../lib/server/report_folder.ts";
import { defineCommand } from "../cli/command.ts";
import { accessFor, listen, LISTEN_FLAGS } from "../cli/listen.ts";

export default defineCommand({
  usage: "serve DIR",
  about:
    "Shares the reports in a folder and their history, read-only, and nothing else from it. On " +
    "any address but loopback, the link carries a token.",
  examples: ["parity serve reports", "parity serve reports --host 0.0.0.0"],
  arguments: [1, 1],
  flags: LISTEN_FLAGS,
  async run([folder], flags) {
    await requireFolder(folder);
    const access = accessFor(flags);
    await listen(reportServer(folder, access).fetch, { ...flags, ...access }, {
      told: (url) => `Serving ${folder} at ${url}`,
      canDo: "read the reports",
    });
  },
});
