import { ParityError } from "../../lib/core/error.ts";
import { requireNumber } from "../../lib/core/options.ts";
import { isLoopback } from "../../lib/server/access.ts";
import { reportServer } from "../../lib/server/app.ts";
import { requireFolder } from "../../lib/server/report_folder.ts";
import { defineCommand } from "../cli/command.ts";
import { number, text } from "../cli/flags.ts";
import { warn } from "../cli/output.ts";

export default defineCommand({
  usage: "serve DIR",
  about:
    "Shares the reports in a folder and their history, read-only, and nothing else from it. On " +
    "any address but loopback, the link carries a token.",
  examples: ["parity serve reports", "parity serve reports --host 0.0.0.0"],
  arguments: [1, 1],
  flags: {
    port: number("N", "The port (default 8000; 0 picks a free one)"),
    host: text("ADDRESS", "Where to listen (default 127.0.0.1: this machine only)"),
  },
  async run([folder], { port = 8000, host = "127.0.0.1", json }) {
    requireNumber("--port", port, { least: 0, most: 65535, whole: true });
    await requireFolder(folder);
    const token = isLoopback(host) ? undefined : crypto.getRandomValues(new Uint8Array(20)).toHex();
    const onListen = (address: Deno.NetAddr): void => {
      const url = `http://${host.includes(":") ? `[${host}]` : host}:${address.port}/` +
        `${token ? `?token=${token}` : ""}`;
      console.log(
        json ? JSON.stringify({ url }) : `Serving ${folder} at ${url}\nPress Ctrl+C to stop.`,
      );
      if (!token) return;
      warn(
        "Anyone with this link can read the reports, and it travels unencrypted." +
          (["0.0.0.0", "::"].includes(host)
            ? ` Others put this machine's address for ${host}.`
            : ""),
      );
    };
    let server: Deno.HttpServer;
    try {
      server = Deno.serve(
        { hostname: host, port, onListen },
        reportServer(folder, { host, token }).fetch,
      );
    } catch (error) {
      const reason = (error as Error).message.replace(/ \(os error.*/s, "");
      throw new ParityError(
        "not_ready",
        `Cannot listen on ${host}, port ${port}: ${reason}. Try another --port or --host.`,
        { host, port },
      );
    }
    await server.finished;
  },
});
