import type { Observed } from "../../choose/screen/chances.ts";
import { totalCost } from "../../results/runner.ts";
import { mean } from "../../stats/descriptive.ts";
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
  /** Its further trials, where prompts are compared. */
  repeats: Trial[];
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

  /** Brings each of these systems up to this many cases, with this many trials of each new one. */
  async extend(systems: readonly System[], cases: number, trials = 1): Promise<void> {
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
      const repeats: Trial[] = [];
      for (let number = 2; number <= trials; number++) {
        repeats.push((await runTrial(caller, { ...unit, trial: number }, grading))!);
      }
      this.bySystem.get(unit.system.name)!.set(unit.item, { trial, repeats, judged });
    });
  }

  /** One system's measurements, in the order of the cases. */
  of(name: string): Measurement[] {
    return this.#cases.flatMap((item) => this.bySystem.get(name)?.get(item) ?? []);
  }

  /** One system's trials, repeats included. */
  trials(name: string): Trial[] {
    return this.of(name).flatMap(({ trial, repeats }) => trial ? [trial, ...repeats] : []);
  }

  /** A system's quality and its own cost, without grading, on its first so many cases. */
  observed(name: string, cases?: number): Observed {
    const { panel, incumbent } = this.#qualityMeasure;
    const quality = ({ trial, repeats, judged }: Measurement): number => {
      if (!panel) return mean([trial, ...repeats].map((one) => one?.grade?.score ?? NaN));
      if (name === incumbent!.name) return 0;
      return judged?.decision.verdict ? NET[judged.decision.verdict] : NaN;
    };
    // A call that was turned away is free, but that does not make the system cheap.
    const cost = ({ trial }: Measurement): number =>
      trial && !trial.attempts.at(-1)!.failure ? modelCost(trial) ?? NaN : NaN;
    const measured = this.of(name).slice(0, cases);
    return { quality: measured.map(quality), cost: measured.map(cost), countsGaps: !panel };
  }

  /** What each of a system's answers cost with its grading or judging; `null` is unknown. */
  fullCosts(name: string): (number | null)[] {
    return this.of(name).flatMap(({ trial, repeats, judged }) =>
      (trial ? [trial, ...repeats] : []).map((one) =>
        totalCost([
          modelCost(one),
          one.grade ? one.grade.cost : 0,
          judged ? judged.decision.cost : 0,
        ])
      )
    );
  }
}
