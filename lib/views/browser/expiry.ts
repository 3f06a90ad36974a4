import { DECIDE_AGAIN, expiredHeadline, hasExpired } from "../gate/expiry.ts";

/** Marks a receipt's answer as expired, if it is on the day that the page is read. */
export function wireExpiry(answer: HTMLElement): void {
  const expires = answer.dataset.expires!;
  if (!hasExpired(expires, new Date())) return;
  const headline = answer.querySelector(".verdict strong")!;
  headline.textContent = expiredHeadline(headline.textContent!, expires);
  answer.querySelector(".next")?.replaceChildren(`Next: ${DECIDE_AGAIN}`);
  answer.classList.remove("good", "open", "plain");
  answer.classList.add("bad");
  answer.closest(".pk")!.classList.add("expired");
}
