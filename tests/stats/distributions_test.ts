import {
  betaQuantile,
  normalCdf,
  normalQuantile,
  requireAlpha,
  tQuantile,
} from "../../lib/stats/distributions.ts";
import { binomialBounds, drawsForBound } from "../../lib/stats/bounds/binomial.ts";
import { equal } from "node:assert/strict";
import { near, reference, refuses } from "../support.ts";

const isServed = ({ p }) => p >= 0.001 && p <= 0.999;

Deno.test("quantiles match R from 0.001 to 0.999", () => {
  const { normal, t, beta } = reference("quantiles").cases;
  const close = (actual, x) => near(actual, x, 1e-6 * Math.max(1, Math.abs(x)));
  for (const { p, x } of normal.filter(isServed)) close(normalQuantile(p), x);
  for (const { p, df, x } of t.filter(isServed)) close(tQuantile(p, df), x);
  for (const { p, a, b, x } of beta.filter(isServed)) close(betaQuantile(p, a, b), x);
});

Deno.test("the normal distribution matches R", () => {
  for (const { x, p } of reference("cdfs").cases.normal) near(normalCdf(x), p);
});

Deno.test("an alpha beyond what the quantiles serve is refused", async () => {
  await refuses(() => requireAlpha(1e-6), "invalid_option", "alpha", "0.001");
  await refuses(() => requireAlpha(0.95), "invalid_option", "alpha");
});

Deno.test("binomial bounds match R's Clopper-Pearson", () => {
  for (const { x, n, level, clopperPearson } of reference("binomial_intervals").cases) {
    const { lower, upper } = binomialBounds(x, n, (1 - level) / 2);
    near(lower, clopperPearson[0], 1e-6);
    near(upper, clopperPearson[1], 1e-6);
  }
});

Deno.test("a 5% miss rate takes 59 clean cases, since 0.95^58 > 0.05 > 0.95^59", () => {
  equal(drawsForBound(0.05, 0.05), 59);
});
