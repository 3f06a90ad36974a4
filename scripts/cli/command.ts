import { ParityError } from "../../lib/core/error.ts";
import { flagName } from "../../lib/core/notice.ts";
import { CHECKED } from "../../lib/core/options.ts";
import { wrap } from "../../lib/views/terminal/terminal.ts";
import { type Flags, type FlagValues, parseFlags, toggle } from "./flags.ts";

/** 0: done. 1: the answer is no. 2: bad input, or a refusal. 3: invalid evidence. */
export type ExitCode = 0 | 1 | 2 | 3;

/** A command, ready to run on its arguments. */
export type Command = (args: string[]) => Promise<ExitCode>;

const COMMON_FLAGS = {
  details: toggle("Print every table and note, not just one screen"),
  json: toggle("Print the result as JSON"),
  help: toggle("Show this help"),
};

/** What a command takes and does. */
export interface CommandSpec<Of extends Flags> {
  /** After `parity`: `compare FILE...`. */
  usage: string;
  about: string;
  examples: string[];
  /** The fewest and the most arguments besides flags. */
  arguments: [least: number, most: number];
  flags: Of;
  run(
    args: string[],
    flags: FlagValues<Of> & { json?: boolean; details?: boolean },
  ): Promise<ExitCode | void> | ExitCode | void;
}

/** Gives a command its `--help`, `--details` and `--json`, and checks its arguments. */
export function defineCommand<Of extends Flags>(spec: CommandSpec<Of>): Command {
  const flags = { ...spec.flags, ...COMMON_FLAGS };
  return async (args) => {
    if (args.includes("--help") || args.includes("-h")) {
      console.log(helpText({ ...spec, flags }));
      return 0;
    }
    const { positionals, values } = parseFlags(args, flags);
    const [least, most] = spec.arguments;
    if (positionals.length < least || positionals.length > most) {
      throw new ParityError(
        "usage",
        `Usage: parity ${spec.usage}. For example: ${spec.examples[0]}`,
      );
    }
    // The parser has refused unknown flags, so these can be passed to any library function.
    const flagValues = { ...values as FlagValues<Of>, [CHECKED]: true };
    return await spec.run(positionals, flagValues) ?? 0;
  };
}

function helpText({ usage, about, examples, flags }: Omit<CommandSpec<Flags>, "run">): string {
  const rows = Object.entries(flags)
    .map(([key, { placeholder = "", help }]) => [`${flagName(key)} ${placeholder}`, help]);
  const column = Math.max(...rows.map(([name]) => name.length)) + 4;
  const options = rows.map(([name, help]) =>
    `  ${name}`.padEnd(column) + wrap(help, 100 - column).join(`\n${" ".repeat(column)}`)
  );
  return [
    `Usage: parity ${usage} [options]`,
    wrap(about, 100).join("\n"),
    [examples.length > 1 ? "Examples:" : "Example:", ...examples].join("\n  "),
    ["Options:", ...options].join("\n"),
  ].join("\n\n");
}
