import { equal } from "node:assert/strict";
import { freeze, gate, verify } from "../../../lib/mod.ts";
import { runStudy } from "./run_study.ts";

Deno.test("a receipt verifies without reading the run file, and expires with a system", async () => {
  await using place = await runStudy({
    spec: () => ({ defaults: { prompt_file: "prompt.md" } }),
    files: { "prompt.md": "Say yes." },
  });
  await place.develop();
  await freeze(place.root);
  await place.runHoldout();
  const { receipt } = await gate(place.root);
  const status = async () => (await verify(receipt)).status;
  equal(await status(), "unsigned");

  for (const name of ["prompt.md", "run.yaml"]) {
    const frozen = await place.read(name);
    await place.write(name, `${frozen}\n`);
    equal(await status(), "expired");
    await place.write(name, frozen);
  }
  await place.terms({ systems: { candidate: { name: "other" } } });
  equal(await status(), "expired");
  await place.terms({});

  for (const name of ["run.yaml", "cases.csv"]) await Deno.remove(place.path(name));
  equal(await status(), "unsigned");
});
