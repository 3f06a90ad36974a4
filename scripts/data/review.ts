import { seededRandom } from "../../lib/core/random.ts";
import { toCsv } from "../../lib/formats/tables/to_csv.ts";
import { around } from "../../lib/gate/rehearse/synthetic_study.ts";
import { exploringDesign, planLabels } from "../../lib/judges/labels/label_plan.ts";
import { armsToLabel } from "../../lib/judges/labels/with_labels.ts";
import { trialsFrom } from "../../lib/trials/trials_from.ts";

const TICKETS: Record<string, string[]> = {
  billing: [
    "I was charged twice for order",
    "The invoice is wrong on order",
    "Why did the price change on order",
  ],
  shipping: [
    "The parcel has not come for order",
    "Tracking has stopped on order",
    "Please change the address on order",
  ],
  returns: [
    "I want to send back order",
    "The size is wrong in order",
    "One item came broken in order",
  ],
  account: [
    "I cannot sign in to see order",
    "My password reset failed before order",
    "Close my account after order",
  ],
};
const QUEUES = Object.keys(TICKETS);

/** Two routers of made-up tickets with no answer key, and the labels of a simulated reviewer who knows it. */
export function files(): Record<string, string> {
  const random = seededRandom("review");
  const pick = <T>(items: readonly T[]): T => items[Math.floor(random() * items.length)];
  const right = new Map<string, string>();
  const rows = Array.from({ length: 300 }, (_, i) => {
    const queue = pick(QUEUES);
    const case_id = `ticket-${String(i + 1).padStart(3, "0")}`;
    const input = `${pick(TICKETS[queue])} ${4000 + i}.`;
    const guess = (chance: number): string => random() < chance ? pick(QUEUES) : queue;
    const shared = guess(0.04);
    const reply = (answer: string): string =>
      `Sent to the ${answer} team, who will reply within a day.`;
    right.set(case_id, reply(queue));
    return ([["large", 0.012], ["small", 0.003]] as const).map(([system, price]) => ({
      case_id,
      system,
      input,
      output: reply(random() < 0.06 ? pick(QUEUES) : shared),
      cost_usd: around(price, random, 4),
      source: "synthetic",
    }));
  }).flat();

  const arms = armsToLabel(trialsFrom(rows, { unscored: true }), { incumbent: "large" });
  const labels = planLabels(arms, exploringDesign("accept")).cases.flatMap(({ id, asks }) =>
    asks.map((ask) => ({
      review_id: ask.id,
      case_id: id,
      human: rows[ask.rows[ask.focus]].output === right.get(id) ? "accept" : "reject",
      reviewer: "simulated",
    }))
  );
  return { "review/answers.csv": toCsv(rows), "review/labels.csv": toCsv(labels) };
}
