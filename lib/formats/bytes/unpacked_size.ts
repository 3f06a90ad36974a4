import { ParityError } from "../../core/error.ts";

/** Refuses packed data whose real size is past one of the limits. */
export function requireUnpackedWithin(limit: number, bytes: number, what: string): void {
  if (bytes <= limit) return;
  const size = limit >= 2 ** 30 ? `${limit / 2 ** 30} GB` : `${limit / 2 ** 20} MB`;
  throw new ParityError(
    "over_limit",
    `${what} unpacks to over ${size}, which is the limit. Split it, or save it as CSV.`,
  );
}
