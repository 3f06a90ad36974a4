import { basename } from "node:path";
import { listOf, ParityError, quote } from "../../core/error.ts";
import { count } from "../../core/format.ts";
import { type Notice, notice, option } from "../../core/notice.ts";
import { combine, encode } from "../../table/codes.ts";
import { Labels } from "../../table/columns.ts";
import { type Frame, labelColumn } from "../../table/frame.ts";
import { agreedValues } from "../../trials/check/case_columns.ts";
import { type ReadFile, systemsIn } from "../name_systems.ts";
import type { FileOptions } from "../target.ts";

/** Sets several logs side by side, so that only the same cases pair. Returns any warnings. */
export function mergeLogs(
  frame: Frame,
  files: readonly ReadFile[],
  options: FileOptions,
): Notice[] {
  const logs = files.filter(({ log }) => log);
  const systems = labelColumn(frame, "system")!;
  const tasksOf = new Map<string, Set<string>>();
  for (const file of logs.filter(({ log }) => log!.task !== undefined)) {
    for (const system of systemsIn(systems, file)) {
      tasksOf.set(system, (tasksOf.get(system) ?? new Set<string>()).add(file.log!.task!));
    }
  }
  if (tasksOf.values().some(({ size }) => size > 1)) {
    const [a, b] = logs;
    if (files.length === 2 && a.input !== b.input && a.input.system === undefined) {
      throw new ParityError(
        "ambiguous_input",
        `${a.path} and ${b.path} are logs of one model on different tasks, ` +
          `${quote(a.log!.task)} and ${quote(b.log!.task)}, so their samples do not pair. If the ` +
          "tasks are two systems on the same samples, name them: old=FILE new=FILE. To read both " +
          "as one system's results, give them the same name.",
      );
    }
    prefixIds(frame, logs);
  }
  requireSharedIds(frame, logs);
  return [...numberRepeats(frame, logs), ...differences(logs, options)];
}

/** Where ids belong to one run, the cause of having no case in common is known. */
function requireSharedIds(frame: Frame, logs: readonly ReadFile[]): void {
  const [first] = logs;
  const others = logs.filter(({ input }) => input !== first.input);
  const { pairingHelp } = first.log!;
  if (!pairingHelp || others.length === 0) return;
  const systems = labelColumn(frame, "system")!;
  const cases = labelColumn(frame, "case_id")!;
  const isOneSystem = systemsIn(systems, { start: 0, end: frame.length }).length === 1;
  if (isOneSystem || "conflict" in agreedValues(systems, cases)) return;
  throw new ParityError(
    "not_pairable",
    `${first.path} and ${others[0].path} have no case in common. ${pairingHelp}`,
  );
}

/** Where a system has run several tasks, sample 1 of `arc` is `arc/1`. */
function prefixIds(frame: Frame, logs: readonly ReadFile[]): void {
  const ids = [null, ...labelColumn(frame, "case_id")!];
  for (const { start, end, log } of logs.filter(({ log }) => log!.task !== undefined)) {
    for (let row = start + 1; row <= end; row++) ids[row] &&= `${log!.task}/${ids[row]}`;
  }
  setLabels(frame, "case_id", ids);
}

/** Logs that cover the same cases with one system are repeats, once the user has said so. */
function numberRepeats(frame: Frame, logs: readonly ReadFile[]): Notice[] {
  const systems = labelColumn(frame, "system")!;
  const cells = combine(
    combine(labelColumn(frame, "case_id")!, labelColumn(frame, "variant")),
    systems,
  );
  const logOf = new Map<number, ReadFile>();
  const repeating = new Set<ReadFile>();
  for (const file of logs) {
    for (let row = file.start; row < file.end; row++) {
      const first = logOf.get(cells.codes[row]) ?? file;
      logOf.set(cells.codes[row], first);
      if (first === file) continue;
      if (first.input.system === undefined || file.input.system === undefined) {
        throw new ParityError(
          "ambiguous_input",
          `${first.path} and ${file.path} are two logs of ${quote(systems.at(row))} on the same ` +
            `cases. If they are two systems, name them: old=${first.path} new=${file.path}. ` +
            "If they are repeats of one, give them, or their folder, the same name.",
        );
      }
      repeating.add(first).add(file);
    }
  }
  if (repeating.size === 0) return [];

  const trials = [null, ...labelColumn(frame, "trial") ?? Array(frame.length).fill(null)];
  const seen = new Int32Array(cells.count);
  for (const { start, end } of logs) {
    for (let row = start; row < end; row++) trials[row + 1] = ++seen[cells.codes[row]];
  }
  setLabels(frame, "trial", trials);
  const names = listOf([...repeating].map(({ path }) => basename(path)), 4);
  return [
    notice(
      "logs_as_repeats",
      `These logs cover the same cases under one name, so they count as repeats: ${names}.`,
      { names },
    ),
  ];
}

/** What differs between logs of one task and would be put down to the systems. */
function differences(logs: readonly ReadFile[], options: FileOptions): Notice[] {
  const warnings: Notice[] = [];
  const promptOf = new Map<string, string>();
  const reworded = new Set<string>();
  for (const [id, hash] of logs.flatMap(({ log }) => [...log!.prompts ?? []])) {
    if ((promptOf.get(id) ?? hash) !== hash) reworded.add(id);
    promptOf.set(id, hash);
  }
  if (reworded.size > 0) {
    warnings.push(
      notice(
        "different_prompts",
        `The logs used different prompts for ${count(reworded.size, "case")}, so the difference ` +
          "is that of model and prompt together.",
      ),
    );
  }
  const byTask = logs.length === 2 && logs[0].input !== logs[1].input
    ? [logs]
    : Map.groupBy(logs, ({ log }) => log!.task ?? log!.prompts?.keys().next().value).values();
  for (const sameTask of byTask) {
    const scorings = [...new Set(sameTask.map(({ log }) => log!.scoredBy).filter(Boolean))];
    if (scorings.length <= 1) continue;
    const text = `The logs were not scored alike: ${listOf(scorings)}.`;
    const [choice] = sameTask[0].log!.takes;
    if (sameTask[0].log!.takes.some((name) => options[name]?.includes(","))) {
      warnings.push(notice("scored_differently", text, { scorings }));
    } else {
      throw new ParityError(
        "not_pairable",
        `${text} The difference would be put down to the systems. Score them alike` +
          (choice === undefined
            ? "."
            : `, choose one that both have with ${option(choice, "NAME")} or, if these mean ` +
              `the same, name both, as in ${option(choice, "A,B")}.`),
        { scorings },
      );
    }
  }
  return warnings;
}

/** `labels` starts with a blank, which takes code 0. */
function setLabels(frame: Frame, name: string, labels: Labels["values"]): void {
  const { codes, values } = encode(labels);
  frame.columns.set(name, new Labels(name, codes.subarray(1), values));
}
