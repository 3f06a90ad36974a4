import { checkColumns } from "../analysis/compare/broken_checks.ts";
import type { PairOptions } from "../analysis/settings.ts";
import { hashText, mixBits } from "../core/random.ts";
import type { Label, Labels } from "../table/columns.ts";
import { labelColumn } from "../table/frame.ts";
import type { Table } from "../table/table.ts";
import { parseTime } from "../table/times.ts";
import { toTrialFrame } from "../trials/check/trial_frame.ts";
import { type ByArm, byArm, findArms } from "../trials/pairing/arms.ts";
import { isExcluded, isOk } from "../trials/schema/status.ts";
import { NO } from "../trials/schema/trial_schema.ts";
import { type Scored, scoreTrials, systemRows } from "../trials/scoring/scored.ts";
import { type CaseSample, sampleCases } from "./case_sample.ts";

/** What a run was measured with. Runs are comparable only if these match. `null` is unknown. */
export interface RunHashes {
  cases: string | null;
  scorer: string | null;
  criteria: string | null;
}

/** One `check.NAME` column in one arm: the trials that it was run on, and those that failed it. */
export interface CheckCount {
  checked: number;
  failed: number;
}

/** What History needs of a run, beyond its results. */
export interface RunFacts {
  fingerprints: RunHashes;
  checks: ({ name: string } & ByArm<CheckCount>)[];
  /** Of its cases, each with its scorer and criteria. */
  sample: CaseSample;
  /** Of everything that was scored: the same when a report on the same run is written again. */
  scoresHash: string;
  /** The latest timestamp, in ISO 8601. */
  lastTrialAt?: string;
}

/** Of two systems' trials, or of one's as the candidate; nothing without two clear arms. */
export function runFacts(trials: Table, options: PairOptions = {}): RunFacts | undefined {
  const scored = scoreTrials(trials, options);
  const { frame, systems } = scored;
  const isAlone = systems.length === 1;
  const arms = isAlone ? byArm(() => systems[0]) : findArms(scored, options);
  if (!arms) return undefined;
  const rows = byArm((arm) => systemRows(scored, arms[arm]));
  const checked = isAlone ? { ...rows, incumbent: new Int32Array() } : rows;
  const checks = checkColumns(frame);
  return {
    fingerprints: {
      cases: casesHash(scored, rows),
      scorer: valuesHash(scored, labelColumn(frame, "scorer_hash"), rows),
      criteria: valuesHash(scored, labelColumn(frame, "criteria_hash"), rows),
    },
    checks: checks.map((name) => ({
      name: name.slice("check.".length),
      ...byArm((arm) => checkCount(scored, labelColumn(frame, name)!, checked[arm])),
    })),
    ...trialHashes(scored, rows),
    lastTrialAt: latestTime(labelColumn(frame, "timestamp"), Object.values(rows)),
  };
}

/** The latest timestamp of any trial, in ISO 8601. */
export function lastTrialAt(trials: Table): string | undefined {
  const frame = toTrialFrame(trials);
  return latestTime(labelColumn(frame, "timestamp"), [frame.status.keys()]);
}

/** Unix times from 2001 on, in milliseconds. A smaller number counts seconds, or is no date. */
const EARLIEST_TIME = 1e12;

/** Times that are written alike sort as text, so only the last is parsed. */
function latestTime(stamps: Labels | undefined, rows: Iterable<number>[]): string | undefined {
  if (!stamps) return undefined;
  let latest = "";
  for (const ofArm of rows) {
    for (const row of ofArm) {
      const stamp = `${stamps.at(row)}`;
      if (stamp > latest && stamp[0] <= "9") latest = stamp;
    }
  }
  const time = [1, 1000].map((unit) => parseTime(latest) * unit)
    .find((time) => time >= EARLIEST_TIME && time < 10 * EARLIEST_TIME);
  return time === undefined ? undefined : new Date(time).toISOString();
}

/** Each row is hashed from its labels' hashes, so that each text is read once. */
function trialHashes(
  { frame, layout }: Scored,
  rows: ByArm<Int32Array>,
): Pick<RunFacts, "sample" | "scoresHash"> {
  const content = labelColumn(frame, "case_hash") ?? labelColumn(frame, "input");
  const others = ["scorer_hash", "criteria_hash"].map((name) => labelColumn(frame, name));
  const columns = [frame.cases, content, ...others].flatMap((column) =>
    column ? { codes: column.codes, hashes: labelHashes(column) } : []
  );
  const groups = layout.groupNames.map((name) => hashText(name));
  const members = new Uint32Array(rows.incumbent.length + rows.candidate.length);
  let length = 0;
  const totals = Object.values(rows).map((ofArm) => {
    let total = 0;
    for (let i = 0; i < ofArm.length; i++) {
      const row = ofArm[i];
      if (!isOk(frame.status[row])) continue;
      let member = groups[layout.groups[layout.cases.codes[layout.variants.codes[row]]]];
      for (let c = 0; c < columns.length; c++) {
        member = mixBits(member + columns[c].hashes[columns[c].codes[row]] | 0);
      }
      members[length++] = member;
      total = total + mixBits(member ^ frame.scores[row] * 1e6) >>> 0;
    }
    return total.toString(16).padStart(8, "0");
  });
  return { sample: sampleCases(members.subarray(0, length)), scoresHash: totals.join("") };
}

function labelHashes({ values }: Labels): Int32Array {
  const hashes = new Int32Array(values.length);
  for (let code = 0; code < values.length; code++) hashes[code] = hashText(`${values[code]}`);
  return hashes;
}

/** A 64-bit sum of hashes, so that order does not matter. It tells runs apart; it is no seal. */
class SetHash {
  #low = 0;
  #high = 0;

  /** Adds a member, with a number that qualifies it. */
  add(member: Label, salt = 0): void {
    const text = typeof member === "string" ? member : `${member}`;
    let low = 0x811c9dc5 ^ salt;
    let high = 0x2545f491 + salt;
    for (let i = 0; i < text.length; i++) {
      const unit = text.charCodeAt(i);
      low = Math.imul(low ^ unit, 0x01000193);
      high = Math.imul(high + unit ^ high >>> 15, 0x5bd1e995);
    }
    this.#low = this.#low + mixBits(low) | 0;
    this.#high = this.#high + mixBits(high) | 0;
  }

  toString(): string {
    return [this.#high, this.#low].map((n) => (n >>> 0).toString(16).padStart(8, "0")).join("");
  }
}

/** Covers the cases that both arms attempted: their ids, their rows of the result, their inputs. */
function casesHash({ frame, layout }: Scored, rows: ByArm<Int32Array>): string {
  const { codes } = layout.variants;
  const content = labelColumn(frame, "case_hash") ?? labelColumn(frame, "input");
  const groupSalts = layout.groupNames.map((name) => hashText(name));
  const isInIncumbent = new Uint8Array(layout.variants.count);
  for (let i = 0; i < rows.incumbent.length; i++) isInIncumbent[codes[rows.incumbent[i]]] = 1;
  const hash = new SetHash();
  for (let i = 0; i < rows.candidate.length; i++) {
    const row = rows.candidate[i];
    if (!isInIncumbent[codes[row]]) continue;
    isInIncumbent[codes[row]] = 0; // repeats add nothing
    const group = groupSalts[layout.groups[layout.cases.codes[codes[row]]]];
    hash.add(frame.cases.at(row), content ? hashText(`${content.at(row)}`, group) : group);
  }
  return `${hash}`;
}

/** Covers the different values of a column. A scored trial with none counts as one more value. */
function valuesHash(
  { frame }: Scored,
  column: Labels | undefined,
  rows: ByArm<Int32Array>,
): string | null {
  if (!column) return null;
  const isUsed = new Uint8Array(column.count);
  for (const ofArm of [rows.incumbent, rows.candidate]) {
    for (let i = 0; i < ofArm.length; i++) {
      const code = column.codes[ofArm[i]];
      if (code !== 0 || isOk(frame.status[ofArm[i]])) isUsed[code] = 1;
    }
  }
  if (!isUsed.includes(1, 1)) return null;
  const hash = new SetHash();
  isUsed.forEach((used, code) => used && hash.add(column.values[code]));
  return `${hash}`;
}

function checkCount({ frame }: Scored, { codes }: Labels, rows: Int32Array): CheckCount {
  let checked = 0;
  let failed = 0;
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i];
    if (codes[row] === 0 || frame.lastAttempt[row] !== row || isExcluded(frame.status[row])) {
      continue;
    }
    checked++;
    if (codes[row] === NO) failed++;
  }
  return { checked, failed };
}
