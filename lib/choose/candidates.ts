import { listOf, ParityError, quote } from "../core/error.ts";
import { count } from "../core/format.ts";
import { option } from "../core/notice.ts";
import { byText } from "../core/order.ts";
import { requireSystem } from "../trials/pairing/arms.ts";
import type { Scored } from "../trials/scoring/scored.ts";

/** Which systems to choose among. */
export interface CandidateOptions {
  /** The system in use. Default: the one named `incumbent`, or that of the first of two files. */
  incumbent?: string;
  /** Default: every other system. */
  candidates?: readonly string[];
}

/** The system in use: as named, or as its own name or the order of two files says. */
export function findIncumbent({ systems, frame }: Scored, name?: string): string {
  name ??= systems.includes("incumbent") ? "incumbent" : frame.facts.systemsByInput?.[0];
  if (name !== undefined || systems.length === 1) {
    return requireSystem(systems, name ?? systems[0], option("incumbent"));
  }
  throw new ParityError(
    "missing_option",
    `Say which system is in use with ${option("incumbent", "NAME")}. ` +
      `The trials have ${count(systems.length, "system")}: ${listOf(systems)}.`,
  );
}

/** The incumbent, and the candidates in order of name. */
export function findCandidates(
  scored: Scored,
  options: CandidateOptions,
): { incumbent: string; candidates: string[] } {
  const { systems } = scored;
  const incumbent = findIncumbent(scored, options.incumbent);
  const named = options.candidates?.map((name) =>
    requireSystem(systems, name, option("candidate"))
  );
  const candidates = [...new Set(named ?? systems)].filter((system) => system !== incumbent);
  if (candidates.length > 0) return { incumbent, candidates: candidates.sort(byText) };
  throw new ParityError(
    "not_pairable",
    `There is no candidate beside ${
      quote(incumbent)
    }. Add the results of at least one other system.`,
    { incumbent },
  );
}
