import { isIP } from "node:net";
import type { MiddlewareHandler } from "hono";
import { getCookie, setCookie } from "hono/cookie";
import { timingSafeEqual } from "hono/utils/buffer";

/** Who may read the reports. */
export interface Access {
  /** The address or name that the server listens on. Default: 127.0.0.1. */
  host?: string;
  /** Required of every request when set. Sharing beyond loopback needs one. */
  token?: string;
}

/** Whether only this machine can reach the host. */
export function isLoopback(host: string): boolean {
  return /^(localhost|127(\.\d{1,3}){3}|::1|\[::1\])$/i.test(host);
}

/**
 * Refuses a Host header that is not ours, which is how a web page would reach a local server
 * through a name of its own (DNS rebinding). A shared server also answers to any bare address.
 */
export function checkHost({ host = "127.0.0.1" }: Access): MiddlewareHandler {
  return async (context, next) => {
    const header = context.req.header("host") ?? new URL(context.req.url).host;
    const name = header.replace(/:\d+$/, "").toLowerCase();
    const isAddress = isIP(name.replace(/^\[|\]$/g, "")) !== 0;
    const isOurs = isLoopback(name) ||
      (!isLoopback(host) && (isAddress || name === host.toLowerCase()));
    if (!isOurs) return context.text("This server does not answer to that host name.", 403);
    await next();
  };
}

/** Takes the token from the link, and keeps it in a cookie so that the pages' own links work. */
export function checkToken({ token }: Access): MiddlewareHandler {
  return async (context, next) => {
    if (token === undefined) return await next();
    const cookie = `parity_${new URL(context.req.url).port}`;
    const given = context.req.query("token") ?? getCookie(context, cookie);
    if (given === undefined || !await timingSafeEqual(given, token)) {
      return context.text("Open the whole link that `parity serve` printed, with its token.", 401);
    }
    setCookie(context, cookie, token, { httpOnly: true, sameSite: "Lax", path: "/" });
    await next();
  };
}
