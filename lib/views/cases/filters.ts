import { type Packed, unpack } from "../../analysis/cases/packed.ts";
import { capitalized } from "../../core/format.ts";
import type { Arm } from "../../trials/pairing/arms.ts";
import { byGroupName } from "../../trials/scoring/groups.ts";
import {
  hasCheckResult,
  hasFailedCall,
  hasUnusableAnswer,
  isFlaky,
  type ListedCase,
  type Listing,
  rowTexts,
  someTrial,
  textColumns,
} from "./listing.ts";

/** Whether a case stays in the list. */
export type CaseTest = (item: ListedCase) => boolean;

/** One way to narrow the list. */
export interface Filter {
  label: string;
  test: CaseTest;
}

/** Filters of which one at a time applies. */
export interface Menu {
  name: string;
  filters: Filter[];
}

/** A menu of more than this is too long to pick from, and search finds its labels. */
const MOST_CHOICES = 500;

/** How cases went. The explorer offers those that some case passes. */
export function outcomeFilters(listing: Listing): Filter[] {
  return [
    { label: "All", test: () => true },
    { label: "Lost", test: ({ outcome }) => outcome === "lost" },
    { label: "Won", test: ({ outcome }) => outcome === "won" },
    { label: "Flaky", test: (item) => isFlaky(listing, item) },
    { label: "Failed call", test: (item) => hasFailedCall(listing, item) },
    { label: "Unusable answer", test: (item) => hasUnusableAnswer(listing, item) },
    { label: "Not paired", test: ({ outcome }) => outcome === "unpaired" },
  ];
}

/** A menu for the bank, each slice and the checks, where there is something to choose. */
export function menus(listing: Listing): Menu[] {
  const { rows, settings, details } = listing;
  const labelMenu = (
    name: string,
    labels: Iterable<string | null>,
    labelOf: (item: ListedCase) => string | null,
  ): Menu => ({
    name: columnTitle(name),
    filters: [...labels].sort((a, b) => byGroupName(a ?? "", b ?? "")).map((label) => (
      { label: label ?? "(none)", test: (item) => labelOf(item) === label }
    )),
  });
  const slices = details?.slices ?? [];
  return [
    labelMenu(settings.by, new Set(rows.map(({ name }) => name)), ({ row }) => row.name),
    ...slices.map(({ name, labels }) =>
      labelMenu(name, labels.values, ({ place }) => unpack(labels, place))
    ),
  ].filter(({ filters }) => filters.length > 1 && filters.length <= MOST_CHOICES)
    .concat({ name: "Check", filters: checkFilters(listing) })
    .filter(({ filters }) => filters.length > 0);
}

/** A column's name as a title: `Request type`. */
export function columnTitle(name: string): string {
  return capitalized(name.replaceAll("_", " "));
}

/** Cases that have every word of the query, in any letter case, in a label or a text. */
export function searchTest(listing: Listing, query: string): CaseTest {
  const { details } = listing;
  const ofTrials = details
    ? [details.wording, details.status, details.tools, ...textColumns(listing)]
    : [];
  const tests = (query.match(/"[^"]+"|[^\s"]+/g) ?? []).map((word): CaseTest => {
    const literal = word.replaceAll('"', "").replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    const pattern = new RegExp(literal, "i");
    const has = (text: unknown): boolean => typeof text === "string" && pattern.test(text);
    // A column of a few labels is searched once, and not once for each trial.
    const mayHave = ({ values }: Packed<unknown>): boolean =>
      values.length > 32 || values.some(has);
    const columns = ofTrials.filter(mayHave);
    return (item) =>
      [item.row.case_id, item.row.name, item.row.family, ...rowTexts(item.row)].some(has) ||
      (details?.slices ?? []).some(({ labels }) => has(unpack(labels, item.place))) ||
      columns.some((column) => someTrial(item, (t) => has(unpack(column, t))));
  });
  return (item) => tests.every((test) => test(item));
}

function checkFilters(listing: Listing): Filter[] {
  return (listing.details?.checks ?? []).flatMap(({ name, passed }, check) => {
    if (!passed.values.includes(false)) return [];
    const has = (arm: Arm, passed: boolean): CaseTest => (item) =>
      hasCheckResult(listing, item, { check, arm, passed });
    const candidateFails = has("candidate", false);
    const incumbentFails = has("incumbent", false);
    const incumbentPasses = has("incumbent", true);
    return [
      {
        label: `${name}: newly fails`,
        test: (item) => candidateFails(item) && incumbentPasses(item) && !incumbentFails(item),
      },
      { label: `${name}: candidate fails`, test: candidateFails },
      { label: `${name}: incumbent fails`, test: incumbentFails },
    ] satisfies Filter[];
  });
}
