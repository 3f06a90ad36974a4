import { ParityError, quote } from "../../lib/core/error.ts";
import { spell } from "../../lib/core/notice.ts";
import { suggest } from "../../lib/core/suggest.ts";
import { systemReason } from "../../lib/io/files.ts";
import { printable } from "../../lib/views/terminal/terminal.ts";
import type { ExitCode } from "./command.ts";
import { COMMANDS, FIRST_COMMANDS, loadCommand, STAGES } from "./stages.ts";
import { VERSION } from "./version.ts";

/** Runs `parity` with these arguments. Whatever goes wrong ends as one message and exit code 2. */
export async function main(args: string[]): Promise<ExitCode> {
  try {
    return await dispatch(args);
  } catch (error) {
    if (error instanceof Deno.errors.BrokenPipe) return 0; // the reader, such as head, has enough
    const message = error instanceof ParityError
      ? spell(error, "terminal")
      : systemReason(error)
      ? `${(error as Error).message}.`
      : `${error}. This is a fault in Parity Kit; PARITY_DEBUG=1 shows where.`;
    console.error(`error: ${message.split("\n").map(printable).join("\n")}`);
    if (!(error instanceof ParityError) && Deno.env.get("PARITY_DEBUG")) console.error(error);
    return 2;
  }
}

async function dispatch([name, ...args]: string[]): Promise<ExitCode> {
  if (name === "help" && args.length > 0) return await dispatch([args[0], "--help"]);
  if (name === undefined || ["help", "--help", "-h", "--version"].includes(name)) {
    console.log(name === "--version" ? `parity ${VERSION}` : overview());
    return 0;
  }
  if (!COMMANDS.has(name)) {
    throw new ParityError(
      "usage",
      `There is no command ${quote(name)}.${suggest(name, [...COMMANDS.keys()])} See ` +
        "parity --help.",
      { name },
    );
  }
  return await (await loadCommand(name))(args);
}

function overview(): string {
  const section = (title: string, lines: string[]): string => [`${title}:`, ...lines].join("\n  ");
  const first = Object.entries(FIRST_COMMANDS)
    .map(([name, args]) => `parity ${name} ${args}`.padEnd(32) + COMMANDS.get(name));
  const stages = Object.entries(STAGES).map(([stage, commands]) =>
    section(
      stage,
      Object.entries(commands).filter(([name]) => !(name in FIRST_COMMANDS))
        .map(([name, summary]) => name.padEnd(14) + summary),
    )
  );
  return [
    "Parity Kit: can a candidate LLM system replace the one you run, and will it cost less?",
    "Usage: parity COMMAND [options]",
    section("Start here", first),
    ...stages,
    "Every command takes --help, with an example, and --json.",
  ].join("\n\n");
}
