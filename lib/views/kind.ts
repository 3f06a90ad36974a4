import type { Answer, AnyResult } from "../results/report.ts";
import type { RunHashes } from "../results/run_facts.ts";
import type { SavedResult, SavedRow } from "../results/saved_report.ts";
import type { Arm } from "../trials/pairing/arms.ts";
import type { Html } from "./html/markup.ts";
import type { Figure, Medium } from "./plots/figure.ts";
import type { Wording } from "./wording.ts";

/** All that the views and History know of one kind of result. */
export interface ResultKind<Result> {
  /** What it says, in a terminal, Markdown, a notebook or a page. */
  word(result: Result): Wording;
  /** What it draws. Default: nothing. */
  figures?(result: Result, medium: Medium): (Figure | Html)[];
  /** The first screen of a report that it leads. Default: its title and headline. */
  answer?(result: Result, all: readonly AnyResult[]): Answer;
  /**
   * What a saved report that it leads gives History. Default: its answer, with no figures.
   * `false`: it is no run.
   */
  history?: false | ((lead: SavedResult, costs: SavedResult | undefined) => HistoryEntry);
}

/** Each system's cost per accepted task, and their ratio with its bounds. */
export interface SavedCost
  extends Partial<Record<"ratio" | "lower" | "upper" | Arm, number | null>> {
  /** The cases that it is on. Default: the row's. */
  bank?: string | null;
}

/** What History takes from a saved result. */
export interface HistoryEntry {
  /** The rows that compare one candidate with one incumbent, or that describe one system. */
  rows: SavedRow[];
  /** The row whose figures stand for the run. Default: the worst of those that decide it. */
  shown?: SavedRow;
  /** Default: core decides, as at the gate. */
  everyRowDecides?: boolean;
  /** Default: what those rows add up to. */
  outcome?: string | null;
  /** Cost per accepted task on one of them. */
  cost(row: SavedRow): SavedCost | null | undefined;
  /** The same over all of them, where the report has that. */
  totalCost?: SavedCost | null;
  /** Set where the result is a decision, which records what it was measured with. */
  decidedWith?: RunHashes | null;
}
