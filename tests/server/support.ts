import { renderReport, trialsFrom } from "../../lib/mod.ts";
import { pairedRows, repeat } from "../support.ts";

/** A report on 20 cases, made on a day of January. `more(i, system)` changes its trials. */
export function reportPage(day = 1, more = () => ({}), options = {}) {
  const rows = pairedRows([...repeat(18, [1, 1]), ...repeat(2, [1, 0])], (i, system) => ({
    cost_usd: system === "incumbent" ? 1 : 0.45,
    "check.format": system === "incumbent" || i < 18,
    ...more(i, system),
  }));
  return renderReport(trialsFrom(rows), { created: new Date(Date.UTC(2026, 0, day)), ...options });
}

const EMBEDDED = /(?<=id="parity-report">).*?(?=<\/script>)/s;

/** The JSON in a report's page. */
export const dataOf = (page) => JSON.parse(page.match(EMBEDDED)[0]);

/** The page with other JSON in it. */
export const withData = (page, data) =>
  page.replace(EMBEDDED, () => JSON.stringify(data).replaceAll("<", "\\u003c"));
