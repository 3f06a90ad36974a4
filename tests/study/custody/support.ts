import { freeze, gate, ledger } from "../../../lib/mod.ts";
import { run } from "../../../lib/runner/mod.ts";
import { project, providerServer, questionOf } from "../../runner/support.ts";

export const LABELS = ["billing", "shipping", "account"];
export const labelOf = (n) => LABELS[n % 3];

/** 30 development cases and 40 of the holdout, whose every text says which case it is of. */
export const tickets = (more = () => ({})) =>
  Array.from({ length: 70 }, (_, i) => ({
    case_id: `c${i + 1}`,
    partition: i < 30 ? "development" : "holdout",
    input: `Hello, this is question ${i + 1} from PERSON-${i + 1}-X`,
    expected: labelOf(i + 1),
    ...more(i + 1),
  }));

/** Right if it sees the question, and otherwise always the same. */
export const honest = (request) =>
  Number.isNaN(questionOf(request)) ? "billing" : labelOf(questionOf(request));

/** A study with a run file, whose two systems are on a local server. It is not frozen. */
export async function runnableStudy(
  { script = honest, cases = tickets(), spec = () => ({}), contract = {}, files = {} } = {},
) {
  const server = providerServer(script);
  const terms = {
    eval_id: "test",
    decision: "Replace large",
    systems: {
      incumbent: { name: "large", model: "openai/gpt-4" },
      candidate: { name: "small", model: "vllm/llama-3" },
    },
    frozen_files: ["run.yaml"],
    parity_gate: { margin: 0.2, sd: 0.1, incumbent_floor: 0.5, accept_low_power: true },
    ...contract,
    evidence_custody: {
      cases: "cases.csv",
      holdout_custodian: "custodian",
      ...contract.evidence_custody,
    },
  };
  const systems = { large: server.model("openai/gpt-4"), small: server.model("vllm/llama-3") };
  const place = await project(
    { systems, checks: { right: { type: "contains" } }, ...spec(server) },
    cases,
    { "contract.yaml": JSON.stringify(terms), ...files },
  );
  const { root, file } = place;
  return {
    ...place,
    server,
    run: (options) => run(file, options),
    freeze: (options) => freeze(root, options),
    ledger: (action) => ledger(root, action),
    delete: (...cases) => ledger(root, { action: "delete", cases, reason: "on request" }),
    gate: async (options) => gate(root, (await run(file, { study: root, ...options })).file),
    [Symbol.asyncDispose]: () =>
      Promise.all([server, place].map((one) => one[Symbol.asyncDispose]())),
  };
}
