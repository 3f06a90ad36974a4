import type { Contract } from "../../gate/contract/contract.ts";
import type { CaseFacts } from "../../gate/evidence/evidence.ts";
import type { Arm } from "../../trials/pairing/arms.ts";
import type { Study } from "../study.ts";

/** What the runner finds when it loads a study's run file. */
export interface RunReview {
  /** With the run's prompt hashes and files, and a model for each system. */
  contract: Contract;
  /** What would stop the holdout's run, or make its results of no use to the gate. */
  faults: string[];
  /** The arms that have changed since the development results were written. */
  changed: Arm[];
  /** Of those, the arms whose model the contract or the run file names. */
  named: Arm[];
}

/** The runner's part in a freeze. It is passed in, since the runner is built on this folder. */
export type RunReviewer = (study: Study, holdout: CaseFacts) => Promise<RunReview>;
