import { resolve } from "node:path";
import { Fault, Halt } from "../../calls/call.ts";
import { parsedJson } from "../../plan/json_text.ts";
import { type Launch, parseAppReply } from "./protocol.ts";

/** The program that a command starts: a name to look for on the PATH, or a full path. */
export function resolveProgram([program]: readonly string[], cwd: string): string {
  return /[\\/]/.test(program) ? resolve(cwd, program) : program;
}

/** A new process for each trial, with no shell: one JSON request in, and one JSON reply out. */
export function commandLaunch(command: string[], cwd: string, target: string): Launch {
  return async (request, signal) => {
    let child: Deno.ChildProcess;
    try {
      const pipes = { stdin: "piped", stdout: "piped", stderr: "piped" } as const;
      child = new Deno.Command(resolveProgram(command, cwd), {
        args: command.slice(1),
        cwd,
        ...pipes,
      })
        .spawn();
    } catch (error) {
      throw new Halt("blocked", `${target} cannot be started. ${(error as Error).message}`);
    }
    const kill = (): void => child.kill("SIGKILL");
    signal.addEventListener("abort", kill);
    child.status.then(() => signal.removeEventListener("abort", kill));
    // A command that exits without reading is judged by its exit code.
    const sent = new Blob([`${JSON.stringify(request)}\n`]).stream().pipeTo(child.stdin);
    const [{ code, stdout, stderr }] = await Promise.all([child.output(), sent.catch(() => {})]);
    const [out, err] = [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes).trim());
    const value = parsedJson(out);
    if (value !== undefined && (code === 0 || (Object(value).status ?? "ok") !== "ok")) {
      return parseAppReply(value, target);
    }
    const summary = code === 0
      ? "its standard output is not one JSON value; print logs to standard error"
      : `exit code ${code}`;
    const said = code === 0 ? "" : `: ${err.split("\n").slice(-3).join(" ")}`;
    throw new Fault("provider_error", summary + said, { summary });
  };
}
