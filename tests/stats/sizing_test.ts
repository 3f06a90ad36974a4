import { equal, ok } from "node:assert/strict";
import { cheapestDesign } from "../../lib/stats/sizing/cheapest_design.ts";
import { familyShares } from "../../lib/stats/family_mean.ts";
import {
  planningVariance,
  powerAt,
  realFamilies,
  requiredFamilies,
  smallestMargin,
  textbookPairs,
} from "../../lib/stats/sizing/sizing.ts";
import { near, reference } from "../support.ts";

const { fromVariance, fromDevelopment } = reference("default_sizing").cases;

Deno.test("the recommended size matches a separate implementation", () => {
  for (const { n, ...plan } of fromVariance) equal(requiredFamilies(plan), n, JSON.stringify(plan));
  for (const { d, weights, expected, ...plan } of fromDevelopment) {
    const variance = planningVariance({ values: d, weights });
    const effective = requiredFamilies({ ...plan, variance, delta: 0 });
    near(variance, expected.planningVariance);
    equal(effective, expected.effectiveFamilies);
    equal(
      realFamilies(effective, familyShares(weights).effectiveFamilies / d.length),
      expected.families,
    );
  }
});

Deno.test("the textbook size matches R's normal formula", () => {
  for (const { sd, nSeedFormula, ...plan } of reference("sample_size_noncentral_t").cases) {
    equal(textbookPairs({ ...plan, variance: sd ** 2, delta: 0 }), nSeedFormula);
  }
});

Deno.test("the power curve and the smallest margin cross exactly at the reference size", () => {
  for (const { n, ...plan } of fromVariance) {
    ok(powerAt(n, plan) >= plan.power && powerAt(n - 1, plan) < plan.power, JSON.stringify(plan));
    ok(smallestMargin(n, plan) <= plan.margin + 1e-8 && smallestMargin(n - 1, plan) > plan.margin);
  }
});

Deno.test("the cheapest design buys repeats only where they lessen the noise", () => {
  const design = (components) =>
    cheapestDesign(
      {
        components,
        families: 100,
        effectiveFamilies: 100,
        casesPerFamily: 1,
        variantsPerCase: 2,
        trialsPerVariant: 3,
      },
      { margin: 0.05, delta: 0, alpha: 0.05, power: 0.8 },
      { case: 10, variant: 1, pairedTrial: 0.01 },
    );
  const quiet = design({ family: 0.04, case: null, variant: 0, trial: 0 });
  equal(`${quiet.variants} ${quiet.repeats}`, "1 1");
  near(quiet.dollars, quiet.cases * 11.01);
  equal(quiet.trials, 2 * quiet.cases);
  equal(design({ family: 0, case: null, variant: 0, trial: 0.4 }).repeats, 12);
  equal(design({ family: 0.04, case: null, variant: null, trial: null }).variants, 2);
});
