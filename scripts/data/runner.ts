import { seededRandom, shuffled } from "../../lib/core/random.ts";
import { csvLines } from "../../lib/formats/tables/to_csv.ts";

const DEVELOPMENT = 60;
const HOLDOUT = 120;

const COMPLAINTS = {
  billing: [
    "I was charged twice for the {thing}",
    "the invoice for my {thing} shows the wrong total",
    "I would like a refund for the {thing}",
    "my card payment for the {thing} bounced",
  ],
  shipping: [
    "the parcel with my {thing} never came",
    "tracking for the {thing} has not moved in days",
    "the courier left my {thing} at another door",
    "can the delivery of the {thing} wait a week",
  ],
  account: [
    "my password stopped working after I ordered the {thing}",
    "I cannot log in to register the {thing}",
    "please move the {thing} to my new email address",
    "my profile lists a {thing} that is not mine",
  ],
};
const THINGS =
  "kettle lamp tent scarf drill puzzle blender helmet mirror cushion router atlas easel ladder thermos"
    .split(" ");

/** Support tickets to be sorted into three queues. Every tenth also reports a safety hazard. */
export function files(): Record<string, string> {
  const random = seededRandom("runner");
  const tickets = Object.entries(COMPLAINTS).flatMap(([queue, complaints]) =>
    complaints.flatMap((text) => THINGS.map((thing) => [queue, text.replace("{thing}", thing)]))
  );
  const rows = shuffled(tickets, random).slice(0, DEVELOPMENT + HOLDOUT).map(([queue, text], i) => {
    const isAdverse = i % 10 === 9;
    const order = 10_000 + Math.floor(random() * 90_000);
    return [
      `ticket-${String(i + 1).padStart(3, "0")}`,
      i < DEVELOPMENT ? "development" : "holdout",
      isAdverse,
      `Order ${order}: ${text}.${isAdverse ? " The box smelled of smoke." : ""}`,
      queue,
      order,
      isAdverse ? "safety hazard" : "",
    ];
  });
  const header = ["case_id", "partition", "adverse", "input", "expected", "order", "finding"];
  return { "runner/cases.csv": csvLines([header, ...rows]) };
}
