import type { ListedCase } from "../../cases/listing.ts";

/** The URL fragment that opens a case. It names the case's group only if the id is in several. */
export function caseFragment({ row }: ListedCase, all: readonly ListedCase[]): string {
  const isShared = all.some((other) => other.row.case_id === row.case_id && other.row !== row);
  return `#${new URLSearchParams({ case: row.case_id, ...isShared && { in: row.name } })}`;
}

/** The id that the page's address asks for, and its case if that is listed. */
export function linkedCase(all: readonly ListedCase[]): { id: string | null; item?: ListedCase } {
  const asked = new URLSearchParams(location.hash.slice(1));
  const id = asked.get("case");
  const item = all.find(({ row }) =>
    row.case_id === id && (asked.get("in") ?? row.name) === row.name
  );
  return { id, item };
}
