// deno task lab [STUDY | FOLDER | NOTEBOOK] [Jupyter's flags]
import { resolve } from "node:path";
import { ParityError } from "../lib/core/error.ts";
import { FIRST_LESSON, openLab, prepareLab } from "./cli/lab.ts";
import { requireJupyter, ROOT } from "./jupyter.ts";

const flags = [...Deno.args];
const place = flags[0]?.startsWith("-") ? undefined : flags.shift();
try {
  await requireJupyter();
  // A task runs in the checkout, and INIT_CWD is where it was typed.
  const start = place === undefined
    ? { folder: ROOT, page: FIRST_LESSON }
    : await prepareLab(resolve(Deno.env.get("INIT_CWD") ?? ".", place));
  Deno.exitCode = await openLab(start, flags);
} catch (error) {
  if (!(error instanceof ParityError)) throw error;
  console.error(error.message);
  Deno.exitCode = 2;
}
