// The public API of the gate.
export { type ClockOptions, freeze } from "./custody/freeze.ts";
export { gate, type GateRun } from "./custody/gate.ts";
export { type InitOptions, initStudy } from "./custody/init.ts";
export { ledger, type LedgerAction } from "./custody/ledger.ts";
export { rehearse } from "./custody/rehearse.ts";
export { newKey, sign } from "./custody/sign.ts";
export { split } from "./custody/split.ts";
export { readReceipt } from "./custody/stored.ts";
export { verify, type VerifyOptions } from "./custody/verify.ts";
export type { Contract } from "./gate/contract.ts";
export { decide, type Decision } from "./gate/decide.ts";
export type { Evidence, Facts } from "./gate/evidence.ts";
export { monitor, type MonitorOptions, type MonitorResult } from "./gate/monitor.ts";
export type { Preregistration, Receipt } from "./gate/records.ts";
export type { Rehearsal, RehearseOptions } from "./gate/rehearse.ts";
export type { SplitOptions, SplitResult } from "./gate/split_cases.ts";
export type { FreezeResult, LedgerResult, Verification } from "./gate/study_results.ts";
