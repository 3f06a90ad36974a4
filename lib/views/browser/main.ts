// The script of reports and notebook outputs. `deno task bundle` builds bundle.txt from it.
import { wireCases } from "./cases/explorer.ts";
import { wireExpiry } from "./expiry.ts";
import { wireJsonExport } from "./json_export.ts";
import { wirePages } from "./pages.ts";
import { wireReview } from "./review.ts";
import { wireSliders } from "./sliders.ts";

// A notebook runs this once per output, so each element is marked when it has been wired.
const WIRING = {
  explorer: wireSliders,
  cases: wireCases,
  expires: wireExpiry,
  pages: wirePages,
  review: wireReview,
  "json-export": wireJsonExport,
};
for (const [name, wire] of Object.entries(WIRING)) {
  for (
    const element of document.querySelectorAll<HTMLElement>(`[data-${name}]:not([data-wired])`)
  ) {
    element.dataset.wired = "";
    wire(element);
  }
}
