// Small functions that stand in for models, so that the example needs no key.

const KEYWORDS = {
  billing: ["charged", "invoice", "refund", "payment"],
  shipping: ["parcel", "tracking", "courier", "delivery"],
  account: ["password", "log in", "email", "profile"],
};

/** Sorts a ticket by the first `known` keywords of each queue, and loses its way on a few orders. */
function triage(ticket: string, known: number, slipsEvery: number): string {
  const order = Number(ticket.match(/\d{5}/)?.[0]);
  const found = Object.entries(KEYWORDS)
    .find(([, words]) => words.slice(0, known).some((word) => ticket.includes(word)));
  const queue = found && order % slipsEvery !== 0 ? found[0] : "other";
  const note = ticket.includes("smoke") ? "Possible safety hazard." : "No safety hazard.";
  return JSON.stringify({ queue, order, note });
}

export const large = (ticket: string): string => triage(ticket, 4, 40);
export const small = (ticket: string): string => triage(ticket, 4, 41);
export const tiny = (ticket: string): string => triage(ticket, 2, 41);
