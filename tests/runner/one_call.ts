import { run } from "../../lib/runner/mod.ts";
import { project, providerServer } from "./support.ts";

/** Runs one case on a model that gives this answer. */
export async function oneCall(model, answer, settings = {}) {
  await using server = providerServer(() => answer);
  await using place = await project({
    systems: { one: server.model(model[0], { ...model[1], ...settings }) },
  });
  const result = await run(place.file);
  return { ...result, row: result.file && place.trials()[0], requests: server.requests };
}
