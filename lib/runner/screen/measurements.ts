import type { Observed } from "../../choose/screen/chances.ts";
import { totalCost } from "../../results/runner.ts";
import type { Session } from "../calls/session.ts";
import type { Grading } from "../grading/grading.ts";
import type { Panel, PanelDecision } from "../judge/panel.ts";
import type { Case } from "../plan/cases.ts";
import { planUnits } from "../run/grid.ts";
import { modelCost, runTrial, type Trial } from "../run/trial.ts";
import type { System } from "../systems/system.ts";

const NET = { better: 1, same: 0, worse: -1 };

/** One system on one case. There is no trial where a record lacks the answer. */
export interface Measurement {
  trial?: Trial;
  /** Beside the incumbent's answer, where judges measure quality. */
  judged?: { incumbent: Trial; decision: PanelDecision };
}

/** How quality is measured: by the checks, or by a panel against the incumbent. */
export type QualityMeasure = { grading: Grading; panel?: Panel; incumbent?: System };

/** What a screening has seen so far. Every system meets the cases in the same order. */
export class Measurements {
  readonly bySystem: Map<string, Map<Case, Measurement>> = new Map();
  #session: Session;
  #cases: readonly Case[];
  #qualityMeasure: QualityMeasure;

  constructor(session: Session, cases: readonly Case[], qualityMeasure: QualityMeasure) {
    this.#session = session;
    this.#cases = cases;
    this.#qualityMeasure = qualityMeasure;
  }

  /** Brings each of these systems up to this many cases. */
  async extend(systems: readonly System[], cases: number): Promise<void> {
    const { caller } = this.#session;
    const { grading, panel, incumbent } = this.#qualityMeasure;
    for (const { name } of systems) this.bySystem.set(name, this.bySystem.get(name) ?? new Map());
    const units = planUnits(systems, this.#cases.slice(0, cases), () => 1)
      .filter(({ system, item }) => !this.bySystem.get(system.name)!.has(item));
    await this.#session.each(units, async (unit) => {
      const trial = await runTrial(caller, unit, grading);
      const other = panel && trial && unit.system !== incumbent
        ? await runTrial(caller, { ...unit, system: incumbent! })
        : undefined;
      const judged = other &&
        { incumbent: other, decision: await panel!.compare(caller, other, trial!) };
      this.bySystem.get(unit.system.name)!.set(unit.item, { trial, judged });
    });
  }

  /** One system's measurements, in the order of the cases. */
  of(name: string): Measurement[] {
    return this.#cases.flatMap((item) => this.bySystem.get(name)?.get(item) ?? []);
  }

  /** A system's quality and its own cost, without grading, as the policy reads them. */
  observed(name: string): Observed {
    const { panel, incumbent } = this.#qualityMeasure;
    const quality = ({ trial, judged }: Measurement): number => {
      if (!panel) return trial?.grade?.score ?? NaN;
      if (name === incumbent!.name) return 0;
      return judged?.decision.verdict ? NET[judged.decision.verdict] : NaN;
    };
    // A call that was turned away is free, but that does not make the system cheap.
    const cost = ({ trial }: Measurement): number =>
      trial && !trial.attempts.at(-1)!.failure ? modelCost(trial) ?? NaN : NaN;
    const measured = this.of(name);
    return { quality: measured.map(quality), cost: measured.map(cost), countsGaps: !panel };
  }

  /** What each of a system's answers cost with its grading or judging; `null` is unknown. */
  fullCosts(name: string): (number | null)[] {
    return this.of(name).flatMap(({ trial, judged }) =>
      trial
        ? [
          totalCost([
            modelCost(trial),
            trial.grade ? trial.grade.cost : 0,
            judged ? judged.decision.cost : 0,
          ]),
        ]
        : []
    );
  }
}
