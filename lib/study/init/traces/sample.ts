import { seededRandom } from "../../../core/random.ts";
import type { Conversation } from "../../../formats/traces/conversation.ts";
import { EDGE_REASONS, type SampleReason } from "../../../results/init.ts";
import { quantileInPlace } from "../../../stats/descriptive.ts";
import { ODDITIES, requestKind } from "./oddities.ts";

/** Edge takes at most this share of core's size for each reason. */
const EDGE_SHARE = 0.05;
/** Slow is more than this many times the median. */
const SLOW_FACTOR = 2;
/** A kind of request is rare up to this share of the traffic. */
const RARE_SHARE = 0.01;

/** A conversation in the sample. */
export interface Sampled {
  conversation: Conversation;
  reason: SampleReason;
}

/** Takes conversations one at a time, and holds only those that may end in the sample. */
export interface Sampler {
  add(conversation: Conversation): void;
  /** In the order in which they came. */
  finish(): Sampled[];
}

interface Entry {
  conversation: Conversation;
  place: number;
  draw: number;
  /** Shared by all requests of one kind. */
  kind: { count: number };
}

/**
 * Core is the `size` lowest of a seeded draw, so every conversation has the same chance, however
 * odd it is. Edge chooses only among those that core passes over.
 */
export function conversationSampler({ size, seed }: { size: number; seed: number }): Sampler {
  const random = seededRandom(seed);
  const perReason = Math.ceil(size * EDGE_SHARE);
  const kinds = new Map<string, Entry["kind"]>();
  const core: Entry[] = [];
  const pools = new Map(EDGE_REASONS.map((reason) => [reason, [] as Entry[]]));
  let seen = 0;

  const offerToEdge = (entry: Entry): void => {
    for (const [reason, pool] of pools) {
      if (reason === "slow") {
        keepLowest(pool, entry, perReason, (one) => -(one.conversation.latencyMs ?? 0));
      } else if (reason === "rare") {
        // The counts have grown since the pool was last put in order.
        pool.sort((a, b) => rarity(a) - rarity(b));
        keepLowest(pool, entry, perReason, rarity);
      } else if (ODDITIES[reason](entry.conversation)) {
        keepLowest(pool, entry, perReason, ({ draw }) => draw);
      }
    }
  };

  return {
    add(conversation) {
      const name = requestKind(conversation);
      const kind = kinds.get(name) ?? { count: 0 };
      kinds.set(name, kind);
      kind.count++;
      const entry = { conversation, kind, place: seen++, draw: random() };
      const passedOver = keepLowest(core, entry, size, ({ draw }) => draw);
      if (passedOver) offerToEdge(passedOver);
    },
    finish() {
      const times = core.flatMap(({ conversation }) => conversation.latencyMs ?? []);
      const usualTime = quantileInPlace(Float64Array.from(times), 0.5);
      const isOdd = (reason: SampleReason, { conversation, kind }: Entry): boolean =>
        reason === "slow"
          ? conversation.latencyMs! > SLOW_FACTOR * usualTime
          : reason !== "rare" || kind.count <= Math.max(1, RARE_SHARE * seen);
      const reasons = new Map<Entry, SampleReason>(core.map((entry) => [entry, "random"]));
      for (const [reason, pool] of pools) {
        for (const entry of pool) {
          if (!reasons.has(entry) && isOdd(reason, entry)) reasons.set(entry, reason);
        }
      }
      return [...reasons].sort(([a], [b]) => a.place - b.place)
        .map(([{ conversation }, reason]) => ({ conversation, reason }));
    },
  };
}

/** The draw, which is below 1, settles ties. */
function rarity({ kind, draw }: Entry): number {
  return kind.count + draw;
}

/** Adds to a pool that is in order of rank, and returns the entry that no longer fits, if any. */
function keepLowest(
  pool: Entry[],
  entry: Entry,
  size: number,
  rank: (entry: Entry) => number,
): Entry | undefined {
  const own = rank(entry);
  pool.splice(pool.findLastIndex((other) => rank(other) <= own) + 1, 0, entry);
  return pool.length > size ? pool.pop() : undefined;
}
