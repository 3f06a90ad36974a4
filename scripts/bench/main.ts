// `deno task bench [SECTION [FILTER]]` measures speed. Without a filter it rewrites the figures of
// docs/performance.md.
import { cpus } from "node:os";
import { integer, percent } from "../../lib/core/format.ts";
import { publish } from "../measured_page.ts";
import { againstBaseline } from "./against_baseline.ts";
import { features } from "./features.ts";
import { formats, growth } from "./formats.ts";
import { pages } from "./pages.ts";
import { reviewPage } from "./review.ts";
import { measureRunner } from "./runner.ts";

const SECTIONS: Record<string, (folder: string, filter?: string) => Promise<string> | string> = {
  machine: () =>
    `Measured on ${cpus().length} cores (${cpus()[0].model}), ${Deno.build.os}, Deno ` +
    `${Deno.version.deno}.`,
  baseline: againstBaseline,
  features,
  formats,
  growth,
  pages,
  review: reviewPage,
  async runner() {
    const { calls, shareOfIdeal } = await measureRunner();
    return `Over ${integer(calls)} calls, \`run\` reaches ${percent(shareOfIdeal, 1)} of the ` +
      "ideal rate.";
  },
};

const [section, filter] = Deno.args;
for (
  const [name, measure] of Object.entries(SECTIONS).filter(([name]) => name === (section ?? name))
) {
  const folder = await Deno.makeTempDir({ prefix: "parity-bench-" });
  try {
    await publish("performance.md", name, await measure(folder, filter), {
      write: filter === undefined,
    });
  } finally {
    await Deno.remove(folder, { recursive: true });
  }
}
