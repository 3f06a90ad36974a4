// What the launcher runs. A command's first run downloads its libraries, and `--version` those of
// all. If that failed before any code ran, Deno would exit with 1, which means "the answer is no";
// so the command is imported by an address that Deno cannot follow in advance.
import { COMMANDS, loadCommand } from "../cli/stages.ts";

const [asked, topic] = Deno.args;
const name = asked === "help" ? topic : asked;
try {
  if (asked === "--version") await import(import.meta.resolve("../cli/every_command.ts"));
  if (COMMANDS.has(name)) await loadCommand(name);
  await import(import.meta.resolve("../parity.ts"));
} catch (error) {
  console.error(
    "error: Parity Kit cannot load its libraries. Its first run downloads them from your npm " +
      `registry, so run parity --version once with a network. ${(error as Error).message}`,
  );
  Deno.exitCode = 2;
}
