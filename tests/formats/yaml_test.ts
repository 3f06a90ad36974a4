import { deepEqual, throws } from "node:assert/strict";
import { z } from "zod";
import { parseYaml } from "../../lib/io/yaml.ts";

const SCHEMA = z.object({ margin: z.number(), banks: z.array(z.string()) });

for (const [name, end] of Object.entries({ LF: "\n", CRLF: "\r\n", CR: "\r" })) {
  Deno.test(`YAML with ${name} line endings reads whole, and errors name the line`, () => {
    const parse = (margin) =>
      parseYaml(
        ["# A comment", `margin: ${margin}`, "banks:", "  - core", ""].join(end),
        SCHEMA,
        "c.yaml",
      );

    deepEqual(parse("0.05"), { margin: 0.05, banks: ["core"] });
    throws(() => parse("wide"), /c\.yaml, line 2/);
  });
}
