import { resolve } from "node:path";
import { ParityError, quote } from "../../lib/core/error.ts";
import { defineCommand } from "../cli/command.ts";
import { toggle } from "../cli/flags.ts";
import { openLab, prepareLab, prepareLessons } from "../cli/lab.ts";
import { printJson } from "../cli/output.ts";
import { requireJupyter } from "../jupyter.ts";

export default defineCommand({
  usage: "lab PATH",
  about: "Opens a study, a folder or one notebook in JupyterLab, with a kernel that can import " +
    "the kit. It adds a deno.json where there is none. Flags after -- go to Jupyter.",
  examples: [
    "parity lab my-study",
    "parity lab learn --lessons",
    "parity lab . -- --no-browser --port=8899",
  ],
  arguments: [1, Infinity],
  flags: { lessons: toggle("First copy the kit's notebooks and their data into the folder") },
  async run([path, ...jupyterFlags], { lessons, json }) {
    if (path.startsWith("-") || jupyterFlags[0]?.startsWith("-") === false) {
      throw new ParityError(
        "usage",
        `Give one path, then -- and Jupyter's flags, but got ${
          quote([path, ...jupyterFlags].join(" "))
        }.`,
      );
    }
    await requireJupyter();
    const start = await (lessons ? prepareLessons : prepareLab)(resolve(path));
    if (json) printJson(start);
    return await openLab(start, jupyterFlags) === 0 ? 0 : 2;
  },
});
