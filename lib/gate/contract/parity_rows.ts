import { isSameName } from "../../table/cells.ts";
import { encode } from "../../table/codes.ts";
import { byGroupName, emptyGroup, type Group, groupCases } from "../../trials/scoring/groups.ts";
import type { CaseFacts } from "../evidence/evidence.ts";
import type { Contract } from "./contract.ts";
import type { Selection } from "./draft_contract.ts";

/** Cases that must hold parity together, and their margin in score units. */
export interface ParityRow {
  group: Group;
  margin: number;
  isSegment: boolean;
}

/** How the contract sorts a set of cases. Waiting cases, and request types that are out of scope, are in no group. */
export interface CaseGroups {
  /** Every row that must pass, the segment last. A row can be empty. */
  rows: ParityRow[];
  banks: Group[];
  core: Group;
  frontier: Group;
  /** The cases of a bank that are also in the segment. */
  inSegment(bank: string): Group;
}

const latest = new WeakMap<CaseFacts, { contract: Contract; groups: CaseGroups }>();

/** Sorts cases into the contract's rows. A rehearsal asks for the same ones a thousand times. */
export function caseGroups(contract: Contract, cases: CaseFacts): CaseGroups {
  if (latest.get(cases)?.contract !== contract) {
    latest.set(cases, { contract, groups: sortCases(contract, cases) });
  }
  return latest.get(cases)!.groups;
}

function sortCases(contract: Contract, cases: CaseFacts): CaseGroups {
  const families = encode(cases.family);
  const [bank, condition, type] = [cases.bank, cases.condition, cases.request_type].map(encode);
  type Test = (c: number) => boolean;
  const among = (column: typeof bank, names: readonly string[] | null): Test => {
    const fits = column.values.map((value) =>
      names === null || (value !== null && names.some((name) => isSameName(name, value)))
    );
    return (c) => fits[column.codes[c]];
  };
  const excluded = Object.entries(contract.request_types).filter(([, { in_scope }]) => !in_scope);
  const isExcluded = among(type, excluded.map(([name]) => name));
  const isOutOfScope = (c: number): boolean => isExcluded(c) || cases.waiting?.[c] === true;
  const group = (name: string, ...tests: Test[]): Group => {
    const codes = new Int32Array(cases.id.length);
    for (let c = 0; c < codes.length; c++) {
      if (isOutOfScope(c) || !tests.every((test) => test(c))) codes[c] = -1;
    }
    return groupCases(codes, [name], families)[0] ?? emptyGroup(name);
  };
  const testsOf = (row: Selection): Test[] => [
    among(bank, row.bank),
    among(condition, row.condition),
    among(type, row.request_type),
  ];

  const { margin, rows: listed, segment } = contract.parity_gate;
  const banks = groupCases(
    bank.codes.map((code, c) => isOutOfScope(c) ? -1 : code),
    bank.values as string[],
    families,
  );
  const bankNamed = (name: string): Group =>
    banks.find((own) => own.name === name) ?? group(name, () => false);
  const declared = (row: Selection): ParityRow => (
    {
      group: group(selectionName(row), ...testsOf(row)),
      margin: row.margin ?? margin,
      isSegment: row === segment,
    }
  );
  const core = bankNamed("core");
  const rows = listed?.map(declared) ??
    byCondition(core, cases, families).map((group) => ({ group, margin, isSegment: false }));
  return {
    rows: segment ? [...rows, declared(segment)] : rows,
    banks,
    core,
    frontier: bankNamed("frontier"),
    inSegment: (name) => group(name, among(bank, [name]), ...segment ? testsOf(segment) : []),
  };
}

/** The default rows: core, one per condition where cases have one. */
function byCondition(
  core: Group,
  cases: CaseFacts,
  families: Parameters<typeof groupCases>[2],
): Group[] {
  const conditions = [...new Set(Array.from(core.cases, (c) => cases.condition[c]))];
  if (conditions.every((condition) => condition === null)) {
    return core.cases.length > 0 ? [core] : [];
  }
  const codeOf = new Map(conditions.map((condition, code) => [condition, code]));
  const codes = new Int32Array(cases.id.length).fill(-1);
  for (const c of core.cases) codes[c] = codeOf.get(cases.condition[c])!;
  return groupCases(codes, conditions.map((condition) => condition ?? "no condition"), families)
    .sort((a, b) => byGroupName(a.name, b.name))
    .map((group) => ({ ...group, name: `core/${group.name}` }));
}

function selectionName({ name, bank, condition, request_type }: Selection): string {
  return name ??
    [bank, condition, request_type].flatMap((names) => names?.join("+") ?? []).join("/");
}
