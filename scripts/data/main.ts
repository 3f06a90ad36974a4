// Writes the synthetic examples under data/. Every generator is seeded, and a test holds the two equal.
import { fileURLToPath } from "node:url";
import { writeWhole } from "../../lib/io/files.ts";
import { contractJsonSchema } from "../../lib/gate/contract/schema.ts";
import * as agent from "./agent.ts";
import * as candidates from "./candidates.ts";
import * as review from "./review.ts";
import * as runner from "./runner.ts";
import * as studies from "./studies.ts";
import * as verdicts from "./verdicts.ts";

/** Path under data/ to content. */
export function exampleFiles(): Record<string, string> {
  return Object.assign(
    {},
    ...[studies, candidates, verdicts, review, runner, agent].map((generator) => generator.files()),
  );
}

if (import.meta.main) {
  await writeWhole(
    fileURLToPath(new URL("../../docs/contract.schema.json", import.meta.url)),
    contractJsonSchema(),
  );
  for (const [name, content] of Object.entries(exampleFiles())) {
    await writeWhole(fileURLToPath(new URL(`../../data/${name}`, import.meta.url)), content);
  }
}
