import { mean } from "../../stats/descriptive.ts";
import { numberColumn } from "../../table/frame.ts";
import type { Judging } from "../verdicts/judging.ts";
import type { Votes } from "../panel/votes.ts";
import type { ProviderRow } from "./providers.ts";
import { isVote, voteOrNaN } from "../verdicts/votes.ts";

/** A value of each item, and NaN for an item that says nothing about it. */
export type ItemValue = (item: number) => number;

/** With one order per item, position shows only if neither order has less than this share. */
const BALANCED_ORDERS = 0.4;

/** 1 if the verdict changed when the answers changed places, else 0. */
export function flipped({ incumbentFirst, candidateFirst }: Votes): ItemValue {
  return (item) =>
    isVote(incumbentFirst[item]) && isVote(candidateFirst[item])
      ? Number(incumbentFirst[item] !== candidateFirst[item])
      : NaN;
}

/**
 * How often the answer shown first wins, a tie counting half: 0.5 is no bias. It is measured on
 * items seen in both orders, where quality cancels, or else on orders that were dealt evenly.
 */
export function firstWins({ incumbentFirst, candidateFirst }: Votes): ItemValue {
  const asListed = (item: number): number => (1 - voteOrNaN(incumbentFirst[item])) / 2;
  const swapped = (item: number): number => (1 + voteOrNaN(candidateFirst[item])) / 2;
  if (incumbentFirst.some((vote, item) => isVote(vote) && isVote(candidateFirst[item]))) {
    return (item) => (asListed(item) + swapped(item)) / 2;
  }
  const [a, b] = [incumbentFirst, candidateFirst].map((votes) => votes.filter(isVote).length);
  if (Math.min(a, b) < BALANCED_ORDERS * (a + b)) return () => NaN;
  return (item) => isVote(incumbentFirst[item]) ? asListed(item) : swapped(item);
}

/** The mean vote over orders, so that a verdict that flips still says which way it leans. */
export function leaning({ vote, incumbentFirst, candidateFirst }: Votes): ItemValue {
  return (item) =>
    isVote(vote[item])
      ? vote[item]
      : (voteOrNaN(incumbentFirst[item]) + voteOrNaN(candidateFirst[item])) / 2;
}

/** +1 where the candidate's answer is the longer one, -1 where it is the shorter, else NaN. */
export function longerSide({ frame, items, signs }: Judging): Float64Array {
  const a = numberColumn(frame, "chars_a");
  const b = numberColumn(frame, "chars_b");
  const sides = new Float64Array(items.count).fill(NaN);
  for (let row = 0; a && b && row < frame.length; row++) {
    const side = Math.sign(b[row] - a[row]) * signs[row];
    if (side) sides[items.codes[row]] = side;
  }
  return sides;
}

/**
 * How much more often than a reference a judge lets its own provider's answer win, on items where
 * just one answer is its provider's. The reference is the human label or, without one, the mean
 * vote of the judges whose provider made neither answer.
 */
export function ownProviderGain(
  judging: Judging,
  judge: number,
  { providers, leanings }: { providers: Map<string, ProviderRow>; leanings: readonly ItemValue[] },
): ItemValue {
  const { judges, pairs, pairOfItem, human } = judging;
  const providerOf = (name: string): string | null => providers.get(name)!.provider;
  const own = providerOf(judges[judge]);
  const ofPair = pairs.map(({ incumbent, candidate }) => {
    const makers = [providerOf(incumbent), providerOf(candidate)];
    return {
      side: own === null ? 0 : Number(makers[1] === own) - Number(makers[0] === own),
      neutral: leanings.filter((_, other) => {
        const provider = providerOf(judges[other]);
        return provider === null || !makers.includes(provider);
      }),
    };
  });
  return (item) => {
    const { side, neutral } = ofPair[pairOfItem[item]];
    if (side === 0) return NaN;
    const reference = isVote(human[item])
      ? [human[item]]
      : neutral.map((lean) => lean(item)).filter(Number.isFinite);
    return side * (leanings[judge](item) - mean(reference)) / 2;
  };
}
