import type { Answer } from "../../results/report.ts";

/** Whether a receipt's last valid day is past. Days are those of UTC. */
export function hasExpired(expires: string, now: Date): boolean {
  return now.toISOString().slice(0, 10) > expires;
}

/** When a receipt ends, in words that stay true afterwards. */
export function expirySentence(expires: string): string {
  return `Its last valid day is ${expires}.`;
}

/** What to do about a receipt that no longer holds. */
export const DECIDE_AGAIN = "Do not act on this receipt. Decide again, on fresh cases.";

/** A receipt's headline once it has expired. */
export function expiredHeadline(headline: string, expires: string): string {
  return `Expired after ${expires}. It said: “${headline}”`;
}

/** A receipt's first screen once it has expired: nothing in it is good news any more. */
export function expiredAnswer({ expires: _, ...answer }: Answer, expires: string): Answer {
  return {
    ...answer,
    headline: expiredHeadline(answer.headline, expires),
    tone: "bad",
    next: DECIDE_AGAIN,
    figures: answer.figures.map((figure) => ({ ...figure, tone: "plain" })),
  };
}
