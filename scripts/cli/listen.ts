import { ParityError } from "../../lib/core/error.ts";
import { requireNumber } from "../../lib/core/options.ts";
import { type Access, isLoopback } from "../../lib/server/access.ts";
import { number, text } from "./flags.ts";
import { warn } from "./output.ts";

/** Where a server listens. */
export const LISTEN_FLAGS = {
  port: number("N", "The port (default 8000; 0 picks a free one)"),
  host: text("ADDRESS", "Where to listen (default 127.0.0.1: this machine only)"),
};

/** The host, and a token if others can reach it. */
export function accessFor({ host = "127.0.0.1" }: { host?: string }): Access & { host: string } {
  return {
    host,
    token: isLoopback(host) ? undefined : crypto.getRandomValues(new Uint8Array(20)).toHex(),
  };
}

/** Serves until the process is stopped. `told` words the link, and `canDo` what anyone who has it can do. */
export async function listen(
  fetch: (request: Request) => Response | Promise<Response>,
  { host, token, port = 8000, json }: Access & { host: string; port?: number; json?: boolean },
  { told, canDo, query = {} }: {
    told(url: string): string;
    canDo: string;
    query?: Record<string, string>;
  },
): Promise<void> {
  requireNumber("--port", port, { least: 0, most: 65535, whole: true });
  const onListen = (address: Deno.NetAddr): void => {
    const url = new URL(`http://${host.includes(":") ? `[${host}]` : host}:${address.port}/`);
    url.search = `${new URLSearchParams({ ...query, ...token && { token } })}`;
    console.log(json ? JSON.stringify({ url }) : `${told(url.href)}\nPress Ctrl+C to stop.`);
    if (!token) return;
    warn(
      `Anyone with this link can ${canDo}, and it travels unencrypted.` +
        (["0.0.0.0", "::"].includes(host) ? ` Others put this machine's address for ${host}.` : ""),
    );
  };
  let server: Deno.HttpServer;
  try {
    server = Deno.serve({ hostname: host, port, onListen }, fetch);
  } catch (error) {
    const reason = (error as Error).message.replace(/ \(os error.*/s, "");
    throw new ParityError(
      "not_ready",
      `Cannot listen on ${host}, port ${port}: ${reason}. Try another --port or --host.`,
      { host, port },
    );
  }
  await server.finished;
}
