import { deepEqual } from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path/posix";
import { ROOT } from "./support.ts";

const PURE = ["core", "stats", "models", "trials", "analysis", "judges", "selection", "gate"];
const LAYERS = [...PURE, "formats", "views", "custody", "runner", "server"];

const sources = ["lib", "scripts"].flatMap((top) =>
  readdirSync(join(ROOT, top), { recursive: true }).filter((name) => name.endsWith(".ts")).map(
    (name) => {
      const path = join(top, name.replaceAll("\\", "/"));
      const code = readFileSync(join(ROOT, path), "utf8").replace(/\/\*\*.*?\*\//gs, "");
      const imports = [
        ...code.matchAll(/(?:^(?:import|export)\b[^;]*? from |\bimport\()"([^"]+)"/gm),
      ]
        .map(([, target]) => target.startsWith(".") ? join(dirname(path), target) : target);
      return { path, code, imports, layer: top === "lib" ? path.split("/")[1] : undefined };
    },
  )
);
const importersOf = (test) =>
  sources.filter(({ imports }) => imports.some(test)).map(({ path }) => path);

Deno.test("a folder imports only from the folders before it", () => {
  const faults = sources.filter(({ layer }) => LAYERS.includes(layer)).flatMap((
    { path, layer, imports },
  ) =>
    imports.filter((target) =>
      /^(lib|scripts)\//.test(target) &&
      !LAYERS.slice(0, LAYERS.indexOf(layer) + 1).includes(target.split("/")[1])
    )
      .map((target) => `${path} imports ${target}`)
  );
  deepEqual(faults, []);
});

Deno.test("the pure folders touch no file, clock, network or unseeded randomness", () => {
  const impure =
    /\bDeno\.|Date\.now|new Date\(\)|performance\.now|Math\.random|\bfetch\(|\bcrypto\.|"node:/;
  deepEqual(
    sources.filter(({ layer, code }) => PURE.includes(layer) && impure.test(code)).map(({ path }) =>
      path
    ),
    [],
  );
});

Deno.test("each heavy or replaceable library has one home", () => {
  const outside = (paths, home) => paths.filter((path) => !path.startsWith(home));
  deepEqual(
    outside(importersOf((target) => target === "@observablehq/plot"), "lib/views/html/"),
    [],
  );
  deepEqual(importersOf((target) => target === "yaml"), ["lib/formats/yaml.ts"]);
  deepEqual(importersOf((target) => target === "jstat"), ["lib/stats/distributions.ts"]);
  deepEqual(
    outside(
      importersOf((target) => /^(lib\/runner\/|ai$|@ai-sdk)/.test(target)).filter((path) =>
        path.startsWith("lib/")
      ),
      "lib/runner/",
    ),
    [],
  );
});
