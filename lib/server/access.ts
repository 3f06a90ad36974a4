import { isIP } from "node:net";
import { Hono, type MiddlewareHandler } from "hono";
import { getCookie, setCookie } from "hono/cookie";
import { timingSafeEqual } from "hono/utils/buffer";
import { ParityError } from "../core/error.ts";
import { type Allowed, contentSecurityPolicy } from "../views/html/page.ts";

/** Who may use a server. */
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

/** An app that answers only those who may have access, with pages that can do no more than is `allowed`. */
export function guardedApp(access: Access, allowed: Allowed): Hono {
  if (!isLoopback(access.host ?? "127.0.0.1") && !access.token) {
    throw new ParityError("missing_option", `Listening on ${access.host} needs a token.`);
  }
  return new Hono().use(
    async (context, next) => {
      context.header("Content-Security-Policy", servedPolicy(allowed));
      context.header("X-Content-Type-Options", "nosniff");
      context.header("Referrer-Policy", "no-referrer");
      context.header("Cross-Origin-Resource-Policy", "same-origin");
      context.header("Cache-Control", "no-store");
      await next();
    },
    checkHost(access),
    checkToken(access),
  );
}

/** A page's policy as a header, which can also keep it out of frames. */
export function servedPolicy(allowed: Allowed): string {
  return `${contentSecurityPolicy(allowed)}; frame-ancestors 'none'`;
}

/**
 * Refuses a Host header that is not ours, which is how a web page would reach a local server
 * through a name of its own (DNS rebinding). A shared server also answers to any bare address.
 */
function checkHost({ host = "127.0.0.1" }: Access): MiddlewareHandler {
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
function checkToken({ token }: Access): MiddlewareHandler {
  return async (context, next) => {
    if (token === undefined) return await next();
    const cookie = `parity_${new URL(context.req.url).port}`;
    const given = context.req.query("token") ?? getCookie(context, cookie);
    if (given === undefined || !await timingSafeEqual(given, token)) {
      return context.text("Open the whole link that parity printed, with its token.", 401);
    }
    setCookie(context, cookie, token, { httpOnly: true, sameSite: "Lax", path: "/" });
    await next();
  };
}
