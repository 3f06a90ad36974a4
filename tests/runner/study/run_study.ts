import { run } from "../../../lib/runner/mod.ts";
import { project, providerServer, questions } from "../support.ts";

/** Cases 1 to 10 are for development, 11 to 24 for calibration, and 25 to 64 the holdout. */
export const CASES = questions(64, (n) => (
  { partition: n > 24 ? "holdout" : n > 10 ? "calibration" : "development" }
));

export const TERMS = {
  eval_id: "test",
  decision: "Replace large",
  run: "run.yaml",
  evidence_custody: { holdout_custodian: "custodian" },
  parity_gate: { margin: 0.2, incumbent_floor: 0.4, accept_low_power: true },
};

/** A study whose contract names its run file. `spec` is given the mock provider. */
export async function runStudy(
  { spec = () => ({}), contract = {}, cases = CASES, files = {}, script = () => "yes" } = {},
) {
  const server = providerServer(script);
  const systems = { large: server.model("openai/large"), small: server.model("openai/small") };
  const place = await project({ systems, ...spec(server) }, cases, files);
  const terms = (more) => place.write("contract.yaml", JSON.stringify({ ...TERMS, ...more }));
  await terms(contract);
  return {
    ...place,
    server,
    terms,
    develop: (options) => run(place.file, options),
    runHoldout: (options) => run(place.file, { study: place.root, ...options }),
    frozen: async () => JSON.parse(await place.read("preregistration.json")),
    [Symbol.asyncDispose]: () =>
      Promise.all([server, place].map((one) => one[Symbol.asyncDispose]())),
  };
}
