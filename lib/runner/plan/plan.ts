import { dirname, join, parse } from "node:path";
import { checked } from "../../core/checked.ts";
import { listOf, ParityError, quote } from "../../core/error.ts";
import { count } from "../../core/format.ts";
import { type Notice, notice, noticeText } from "../../core/notice.ts";
import { suggest } from "../../core/suggest.ts";
import { readYaml } from "../../io/yaml.ts";
import { loggedRequest } from "../conversations/logged_request.ts";
import { loadUser } from "../conversations/simulated_user.ts";
import { withApproved } from "../draft/drafts_file.ts";
import { loadSystem, type SystemContext } from "../systems/load_system.ts";
import { priceList } from "../systems/pricing.ts";
import type { System } from "../systems/system.ts";
import { readCallLog } from "./call_log.ts";
import { type Case, countCases, explorable, readCaseFile } from "./cases.ts";
import { parseChat } from "./chat.ts";
import { permissionProblems } from "../systems/permissions.ts";
import { RUN_FILE, type RunSpec } from "./run_file.ts";
import type { RunFile } from "./run_file_type.ts";
import { Sources } from "./sources.ts";
import type { SystemSpec } from "./system_schema.ts";
import { placeholders } from "./template.ts";

/** The columns that hold the answer key. */
const ANSWER_KEY = ["expected", "finding", "adverse"];

/** A run file with its cases read. */
export interface Plan extends SystemContext {
  /** Approved drafts are among its checks. */
  spec: RunSpec;
  /** The checks that the user wrote. */
  ownChecks: RunSpec["checks"];
  /** The default output folder. */
  out: string;
  /** Every wording, the holdout's too. */
  allCases: readonly Case[];
  incumbent: string;
  /** The log of past calls, and where it holds the parts of a request. */
  log?: { path: string; columns: Record<string, string> };
  warnings: Notice[];
}

/** Reads a run file, or takes the same as an object whose paths start from the current folder. */
export async function loadPlan(runFile: string | RunFile): Promise<Plan> {
  const [refusal] = await permissionProblems({ name: "env" }, "to read keys and to hide secrets");
  if (refusal) throw new ParityError("invalid_settings", refusal);
  const isPath = typeof runFile === "string";
  const given = isPath
    ? await readYaml(runFile, RUN_FILE)
    : checked(runFile, RUN_FILE, () => "The run");
  const sources = new Sources(isPath ? dirname(runFile) : ".");
  if (isPath) sources.path(parse(runFile).base);
  const hasAnswers = Object.values(given.systems).some(({ recorded }) => recorded === true);
  const log = given.calls === undefined
    ? undefined
    : await readCallLog(sources.path(given.calls), { hasAnswers });
  const listed = given.cases === undefined
    ? []
    : await readCaseFile(sources.path(given.cases), given.columns);
  const ids = new Set(listed.map(({ id }) => id));
  const twice = log?.cases.find(({ id }) => ids.has(id));
  if (twice) {
    throw new ParityError(
      "invalid_settings",
      `Case ${quote(twice.id)} is in both cases and calls. Keep it in one.`,
    );
  }
  const { spec, cases, warnings } = await withApproved(
    given,
    [...listed, ...log?.cases ?? []],
    sources,
  );
  const [incumbent] = knownNames(spec, [spec.incumbent ?? Object.keys(spec.systems)[0]]);
  const prices = priceList(spec.prices === undefined ? undefined : sources.path(spec.prices));
  const withGoal = new Set(
    cases.filter(({ fields, input }) => fields.goal && !loggedRequest(input)),
  );
  const user = spec.user && withGoal.size > 0 ? await loadUser(spec.user, prices) : undefined;
  if (!user && withGoal.size > 0) {
    warnings.push(
      notice(
        "no_user_model",
        `${count(countCases([...withGoal]), "case has", "cases have")} a goal, which nobody ` +
          "pursues. To have a model play the user, add user: { model: … } to the run file.",
      ),
    );
  }
  return {
    spec,
    ownChecks: given.checks,
    sources,
    tools: spec.tools,
    prices,
    user,
    tables: new Map(),
    out: join(sources.folder, "out", isPath ? parse(runFile).name : "run"),
    allCases: cases.map((item) => user && withGoal.has(item) ? { ...item, hasGoal: true } : item),
    log: log && { path: sources.path(given.calls!), columns: log.columns },
    incumbent,
    warnings: [...log?.warnings ?? [], ...warnings],
  };
}

/** The systems with these names, in the order of the run file; by default all. */
export async function loadSystems(plan: Plan, names?: readonly string[]): Promise<System[]> {
  const wanted = names && knownNames(plan.spec, names);
  const systems: System[] = [];
  for (const name of Object.keys(plan.spec.systems)) {
    if (wanted && !wanted.includes(name)) continue;
    const spec = withDefaults(plan.spec.systems[name], plan.spec.defaults);
    requireFairTemplate(name, spec, plan.allCases);
    if (spec.recorded === true && !plan.log) {
      throw new ParityError(
        "invalid_settings",
        `System ${quote(name)} replays logged answers, but there is no log. Name one ` +
          "under calls, or give recorded a table of answers.",
        { name },
      );
    }
    systems.push(await loadSystem(name, spec, plan));
  }
  return systems;
}

/** The wordings that can be used outside a study, and how many cases that leaves out. */
export function openCases(
  plan: Plan,
  { developmentOnly = false }: { developmentOnly?: boolean } = {},
): { cases: Case[]; heldOut: number } {
  const open = explorable(plan.allCases);
  const cases = replayable(plan, open)
    .filter(({ fields }) => !developmentOnly || fields.partition !== "calibration");
  if (cases.length > 0) return { cases, heldOut: countCases(plan.allCases) - countCases(open) };
  throw new ParityError(
    "nothing_to_do",
    open.length === 0
      ? "Every case is in the holdout, which only `parity run --study` may open."
      : "No case is left to use. " +
        `${plan.warnings.map(noticeText).at(-1) ?? "All are calibration cases."}`,
  );
}

/** Leaves out, for every system alike, the conversations that cannot be sent again. */
export function replayable(plan: Plan, cases: readonly Case[]): Case[] {
  const byReason = Map.groupBy(
    cases,
    ({ input, calls = [] }) =>
      [input, ...calls.flatMap((call) => call.input ?? [])].values().map(parseChat)
        .find((chat) => typeof chat === "string"),
  );
  for (const [reason, left] of byReason) {
    if (reason === undefined) continue;
    const ids = listOf(left.map(({ id }) => id), 5);
    plan.warnings.push(
      notice("cases_left_out", `Left out ${count(left.length, "case")}, since ${reason}: ${ids}.`, {
        ids,
      }),
    );
  }
  const kept = byReason.get(undefined) ?? [];
  warnOfUnsentParts(plan, kept);
  return kept;
}

/** Lists what the cases' logged requests hold and no model is sent. */
function warnOfUnsentParts({ spec, warnings }: Plan, cases: readonly Case[]): void {
  const systems = Object.values(spec.systems).map((own) => withDefaults(own, spec.defaults));
  if (systems.every((one) => one.function ?? one.command ?? one.recorded)) return;
  const unsent = cases.map(({ input }) => parseChat(input))
    .flatMap((chat) => typeof chat === "object" && chat.leftOut?.length ? [chat.leftOut] : []);
  if (unsent.length === 0) return;
  const names = [...new Set(unsent.flat())];
  const text = `Models get ${count(unsent.length, "logged request")} without: ${listOf(names)}. ` +
    "A system's own settings apply.";
  warnings.push(notice("request_not_kept", text, { names }));
}

function knownNames({ systems }: RunSpec, names: readonly string[]): readonly string[] {
  const known = Object.keys(systems);
  const stranger = names.find((name) => !known.includes(name));
  if (stranger === undefined) return names;
  throw new ParityError(
    "unknown_name",
    `The run file has no system ${quote(stranger)}.${suggest(stranger, known)} It has: ` +
      `${listOf(known)}.`,
    { stranger },
  );
}

/** A system's own prompt replaces the default one, whether either is in a file or not. */
function withDefaults(own: SystemSpec, defaults: SystemSpec): SystemSpec {
  const { prompt: _prompt, prompt_file: _file, ...rest } = defaults;
  return { ...(own.prompt ?? own.prompt_file) === undefined ? defaults : rest, ...own };
}

function requireFairTemplate(name: string, { template }: SystemSpec, cases: readonly Case[]): void {
  const used = placeholders(template ?? "{{input}}");
  const leak = used.find((column) => ANSWER_KEY.includes(column));
  const future = used.find((column) =>
    cases.some(({ turns, hasGoal }) =>
      (column === "turns" && turns) || (column === "goal" && hasGoal)
    )
  );
  const absent = used.find((column) => !cases.some(({ fields }) => Object.hasOwn(fields, column)));
  const problem = leak
    ? `uses {{${leak}}}, which would show it the answer key. Remove that.`
    : future
    ? `uses {{${future}}}, which would show it what the user has not said yet. Remove that.`
    : absent
    ? `uses {{${absent}}}, which no case has.${suggest(absent, Object.keys(cases[0].fields))}`
    : !used.includes("input") && "never uses {{input}}, so the system would not see the case.";
  if (problem) {
    throw new ParityError("invalid_settings", `The template of system ${quote(name)} ${problem}`, {
      name,
    });
  }
}
