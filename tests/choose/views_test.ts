import { equal, ok } from "node:assert/strict";
import { loadPrices } from "../../lib/formats/prices.ts";
import { scanPrices } from "../../lib/choose/prices/price_scan.ts";
import { promptCache } from "../../lib/choose/prompt_cache/prompt_cache.ts";
import { rank } from "../../lib/choose/rank/rank.ts";
import { requestsFrom } from "../../lib/choose/prompt_cache/request_log.ts";
import { route } from "../../lib/choose/route/route.ts";
import { placeLabels } from "../../lib/views/plots/place_labels.ts";
import { renderReport } from "../../lib/views/html/report.ts";
import { costing, field } from "./support.ts";

const MARKUP = "</script><b>x</b>";

Deno.test("every choice draws its figure, and users' labels stay text", async () => {
  const prices = await loadPrices({ perCall: { [MARKUP]: 0.5 } });
  const trials = field(300, { incumbent: costing(1), [MARKUP]: costing(0.5), free: costing(0) }, {
    of: (i) => ({ request_type: i % 2 ? MARKUP : null }),
  });
  const log = requestsFrom([{ timestamp: 0, prompt: "hello" }]);
  const results = [
    rank(trials),
    rank(field(5, { incumbent: costing(null), [MARKUP]: costing(null) })),
    route(trials, { saving: 0.5 }),
    scanPrices({ prices, model: MARKUP }),
    promptCache(log, { prices, models: [MARKUP, "gpt-5"] }),
  ];
  for (const result of results) {
    const page = renderReport(result).replace(/<script>.*?<\/script>|href="data:[^"]*"/gs, "");
    ok(page.includes("<figure>"), result.kind);
    ok(!page.includes("<b>x"), result.kind);
    equal(page.match(/.{0,60}(NaN|undefined|Infinity).{0,20}/)?.[0], undefined);
  }
});

Deno.test("labels of dots in one place all get a place of their own", () => {
  const dots = Array.from({ length: 4 }, (_, i) => ({ x: 200 + i, y: 200, label: "ten letter" }));
  const places = placeLabels(dots, { left: 0, top: 0, right: 400, bottom: 400 });
  for (const a of places) {
    ok(places.every((b) => a === b || Math.abs(a.x - b.x) >= 60 || Math.abs(a.y - b.y) >= 12));
  }
});
