import { join } from "node:path";
import type { AnalyseOptions } from "../../analysis/analyse.ts";
import { costRules, scoreOptions, stageCount } from "../../gate/contract/contract.ts";
import type { Table } from "../../table/table.ts";
import { toTrialTable } from "../../trials/check/trial_frame.ts";
import { requireDevelopment } from "../rehearse.ts";
import { CONTRACT_FILE, pathIn, readStudy, readStudyCases } from "../study.ts";

/** A study's development trials, and the options for analysing them as its contract says. */
export async function studyInputs(path: string): Promise<{
  trials: Table;
  options: AnalyseOptions;
  paths: { contract: string; development: string[] };
}> {
  const study = await readStudy(path, "rehearse");
  const { contract } = study;
  const { pairs } = await requireDevelopment(study, (await readStudyCases(study)).table);
  const { frame } = pairs.scored;
  const { margin, alpha, power, development_results } = contract.parity_gate;
  return {
    trials: toTrialTable(frame, frame.facts),
    options: {
      ...pairs.systems,
      ...scoreOptions(contract),
      ...costRules(contract),
      margin,
      alpha,
      power,
      stages: stageCount(contract),
      fallback: contract.systems.candidate.fallback ?? undefined,
    },
    paths: {
      contract: join(study.folder, CONTRACT_FILE),
      development: development_results!.map((file) => pathIn(study, file)),
    },
  };
}
