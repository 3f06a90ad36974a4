import { ParityError } from "../core/error.ts";
import { warned } from "../core/notice.ts";
import { checkOptions, optionNames } from "../core/options.ts";
import type { Result } from "../core/result.ts";
import { shareAlpha } from "../stats/bounds/share_alpha.ts";
import { requireAlpha } from "../stats/distributions.ts";
import type { Table } from "../table/table.ts";
import type { ByArm } from "../trials/pairing/arms.ts";
import { countPanelVotes, type PanelCounts } from "./panel/counts.ts";
import { type Shares, voteShares } from "./panel/shares.ts";
import {
  castPanelVotes,
  judgeVotes,
  type PanelOptions,
  type PanelVotes,
  type Votes,
} from "./panel/votes.ts";
import { leaning, longerSide, ownProviderGain } from "./trust/biases.ts";
import { type Corrected, correctedRows } from "./trust/corrected_rows.ts";
import { type Cycles, type CycleScope, cycleScope, findCycles } from "./trust/cycles.ts";
import { type JudgeRow, judgeRows } from "./trust/judge_rows.ts";
import { findProviders, type ProviderRow } from "./trust/providers.ts";
import { type Judging, readJudging } from "./verdicts/judging.ts";
import { layOutVerdicts, type PairGroup, type VerdictLayout } from "./verdicts/layout.ts";
import { JUDGED_MARGIN, REVIEW } from "./verdicts/schema.ts";
import { isVote, type Judged } from "./verdicts/votes.ts";

/** Options for `analyseVerdicts`. */
export interface VerdictOptions extends PanelOptions {
  /** The net share of cases on which the candidate may be worse. Default: 0.05. */
  margin?: number;
  /** The chance of a wrong call that each one-sided bound allows. Default: 0.05. */
  alpha?: number;
  /** One row per value of this column; `none` pools. Default: `bank`. */
  by?: string;
  /** The table's own human labels are on cases that were picked at random. Default: false. */
  randomLabels?: boolean;
  /** The provider of a judge or a system, where its name does not say. */
  provider?: Readonly<Record<string, string>>;
}

/** `reviewQueue` takes these too, so that one object can serve both. */
export const VERDICT_OPTIONS: readonly string[] = optionNames<VerdictOptions>()(
  "incumbent",
  "candidate",
  "panel",
  "margin",
  "alpha",
  "by",
  "randomLabels",
  "provider",
);

/** How verdicts were analysed. */
export interface VerdictSettings {
  judged: Judged;
  by: string;
  margin: number;
  alpha: number;
  /** Alpha for each corrected bound: it is shared among the pairs of systems. */
  correctedAlpha: number;
  randomLabels: boolean;
  /** Every judge that sat on the panel of a chosen pair. */
  panel: string[];
}

/** One pair of systems in one bank. */
export interface PairRow extends ByArm<string> {
  name: string;
}

/** What one judge, or the panel, made of a pair in a bank. */
export interface VerdictRow extends PairRow, Shares {
  judge: string;
  /** This row is the panel's. A judge that sits alone is the panel. */
  isPanel: boolean;
}

/** One judge's intransitive verdicts. */
export interface CycleRow extends Omit<Cycles, "items"> {
  judge: string;
  within: CycleScope;
}

/** What was read. `items` are the pairs of answers, or single answers, that were judged. */
export type VerdictCounts = Record<
  "rows" | "holdoutRows" | "cases" | "items" | "humanLabels" | "reviewLabels",
  number
>;

/** The result of `analyseVerdicts`. */
export interface VerdictsResult
  extends Result<"verdicts", VerdictSettings, VerdictCounts, VerdictRow> {
  /** Always true: only the gate decides. */
  exploratory: true;
  /** How the panel reached its verdicts. */
  panel: PanelCounts;
  /**
   * Each judge and the panel over all pairs: on all cases, and bank by bank if there are several.
   */
  judges: JudgeRow[];
  /** Each judge on each row. */
  judgesByGroup: JudgeRow[];
  /** Preferences that go round in a circle. */
  cycles: CycleRow[];
  /** Empty without human labels. Only these rows can be `non_inferior`. */
  corrected: (PairRow & Corrected)[];
  /** Whether a judge favours its own maker's answers. */
  providers: ProviderRow[];
}

/** The name of the panel among the judges. */
export const PANEL = "(panel)";

/**
 * What judges make of a candidate, and how far to trust them: shares with bounds, the panel, order
 * swaps, biases, cycles, agreement with people and, given human labels on a random sample, the
 * corrected difference. Holdout rows are left out.
 *
 * ```ts
 * import { analyseVerdicts, readVerdicts } from "@parity-kit/parity";
 *
 * const verdicts = await readVerdicts("data/judges/verdicts.csv");
 * const { rows, corrected } = analyseVerdicts(verdicts, { margin: 0.1, randomLabels: true });
 * console.log(rows[0].difference, corrected[0].estimate, corrected[0].result);
 * ```
 */
export function analyseVerdicts(verdicts: Table, options: VerdictOptions = {}): VerdictsResult {
  checkOptions("analyseVerdicts", options, VERDICT_OPTIONS);
  const judging = readJudging(verdicts, options);
  const { judges, pairs, human, labelSource } = judging;
  const layout = layOutVerdicts(judging, options.by);
  const panel = castPanelVotes(judging, options.panel);
  const settings = verdictSettings(judging, panel, { ...options, by: layout.by });
  const byJudge = judges.map((_, judge) => judgeVotes(judging, judge));
  const providers = findProviders(judging, options.provider);

  const leanings = byJudge.map(leaning);
  const voters = [
    ...settings.panel.length > 1 ? [{ judge: PANEL, votes: panel.heard, ownGain: () => NaN }] : [],
    ...judges.map((judge, j) => ({
      judge,
      votes: byJudge[j],
      ownGain: ownProviderGain(judging, j, { providers, leanings }),
    })),
  ];
  const context = { judging, layout, alpha: settings.alpha, longerSide: longerSide(judging) };
  const groups = [layout.all, ...layout.banks.length > 1 ? layout.banks : []];
  const rowsByVoter = voters.map((voter) => judgeRows(context, voter, groups));
  const scope = cycleScope(judging);
  const correct = correctedRows({ judging, layout, votes: panel.vote }, {
    ...settings,
    alpha: settings.correctedAlpha,
  });
  const pairRow = ({ pair, name }: PairGroup): PairRow => (
    { incumbent: pairs[pair].incumbent, candidate: pairs[pair].candidate, name }
  );

  return {
    kind: "verdicts",
    exploratory: true,
    settings,
    denominators: {
      rows: judging.frame.length + judging.holdoutRows,
      holdoutRows: judging.holdoutRows,
      cases: new Set(judging.cases.pick(judging.rowOfItem).codes).size,
      items: human.length,
      humanLabels: human.filter(isVote).length,
      reviewLabels: human.filter((label, i) => isVote(label) && labelSource[i] === REVIEW).length,
    },
    rows: shareRows({ judging, layout, panel, byJudge }, settings)
      .map(({ group, ...row }) => ({ ...pairRow(group), ...row })),
    panel: countPanelVotes(judging, panel, {
      byJudge,
      inCycles: findCycles(judging, panel.vote, "case").items,
    }),
    judges: rowsByVoter.flatMap((rows) => rows.slice(0, 1)),
    judgesByGroup: rowsByVoter.flatMap((rows) => rows.slice(1)),
    cycles: [...scope ? [scope] : [], "overall" as const].flatMap((within) =>
      voters.map(({ judge, votes }) => {
        const { triples, cycles, examples } = findCycles(judging, votes.vote, within);
        return { judge, within, triples, cycles, examples };
      })
    ).filter(({ triples }) => triples > 0),
    corrected: layout.rows.flatMap((group) => {
      const corrected = correct(group);
      return corrected ? { ...pairRow(group), ...corrected } : [];
    }),
    providers: [...providers.values()],
    ...warned([...judging.warnings]),
  };
}

function verdictSettings(
  { judged, judges, pairs, human }: Judging,
  { members }: PanelVotes,
  options: VerdictOptions & { by: string },
): VerdictSettings {
  const { by, margin = JUDGED_MARGIN, randomLabels = false } = options;
  if (typeof margin !== "number" || !(margin > 0 && margin < 1)) {
    throw new ParityError(
      "invalid_option",
      `The margin is ${margin}, but it is a share of cases, above 0 and below 1. For 5 in 100, ` +
        "write 0.05.",
      { margin },
    );
  }
  const alpha = requireAlpha(options.alpha);
  const panels = members.filter((_, pair) => pairs[pair].isChosen);
  const claims = judged === "single" || !human.some(isVote) ? 1 : panels.length;
  const correctedAlpha = shareAlpha(alpha, claims, "comparison");
  const panel = [...new Set(panels.flat())].map((judge) => judges[judge]);
  return { judged, by, margin, alpha, correctedAlpha, randomLabels, panel };
}

function shareRows(
  source: { judging: Judging; layout: VerdictLayout; panel: PanelVotes; byJudge: Votes[] },
  settings: VerdictSettings,
): (Omit<VerdictRow, keyof PairRow> & { group: PairGroup })[] {
  const { judging, layout, panel, byJudge } = source;
  const ofPanel = voteShares(panel.settled, layout, settings);
  const ofJudges = byJudge.map(({ vote }) => voteShares(vote, layout, settings));
  return layout.rows.flatMap((group) => {
    const members = panel.members[group.pair];
    const whole = ofPanel(group)!;
    const rows = ofJudges.flatMap((sharesIn, j) => {
      const shares = sharesIn(group);
      const isPanel = members.length === 1 && members[0] === j &&
        JSON.stringify(shares) === JSON.stringify(whole);
      return shares ? [{ group, judge: judging.judges[j], isPanel, ...shares }] : [];
    });
    const hasPanel = rows.some((row) => row.isPanel);
    return hasPanel ? rows : [{ group, judge: PANEL, isPanel: true, ...whole }, ...rows];
  });
}
