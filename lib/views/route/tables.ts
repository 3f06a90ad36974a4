import type { Measured } from "../../choose/route/measure.ts";
import type { RouteResult, RouteRow } from "../../choose/route/route.ts";
import { count, dollars, integer, series, UNKNOWN } from "../../core/format.ts";
import { rollup } from "../../core/order.ts";
import { BREAKS_A_CHECK, choiceCell } from "../rank/choice.ts";
import {
  costChange,
  costRange,
  difference,
  differenceRange,
  groupNoun,
  interval,
  rowHeader,
  score,
} from "../scores.ts";
import { type CellView, sentences, type TableView, tableView } from "../wording.ts";
import { type RouteSummary, sharesText, soleSystem } from "./summary.ts";

/** Each router beside its rivals, its policy, and then the bounds for an auditor. */
export function routeTables(result: RouteResult, { unit, routers }: RouteSummary): TableView[] {
  const { settings, systems: [base], denominators } = result;
  const routing = routers.filter((router) => !router.keepsIncumbent);
  const mixes = routers.flatMap((router) => {
    const name = soleSystem(router) ? `${soleSystem(router)} alone` : "Router";
    return [{ ...router, name, gain: null }, ...router.rivals]
      .map((mix) => ({ ...mix, objective: router.name, isInUse: soleSystem(mix) === base.system }));
  });
  const routes = routing.flatMap((router) =>
    rollup(router.policy.routes, ({ use }) => JSON.stringify(use), (same) => ({
      objective: router.name,
      shares: Object.entries(same[0].use).map(([system, share]) => ({ system, share })),
      groups: same.map(({ when }) => when.map((value) => value || "(blank)").join(" / ")),
    }))
  );
  const banks = routing.filter((router) => router.banks.length > 1)
    .flatMap((router) => router.banks.map((bank) => ({ ...bank, objective: router.name })));
  const changed = mixes.filter(({ isInUse }) => !isInUse);

  const Objective = routers.length > 1 && (({ objective }: { objective: string }) => objective);
  const resultCell = (mix: Measured & Partial<Pick<RouteRow, "checks">>): CellView => {
    if (mix.checks?.length) return BREAKS_A_CHECK;
    const holding = mix.banks.find(({ bank }) => bank === mix.bank);
    const cell = choiceCell({ ...holding ?? mix, result: mix.result }, unit);
    return mix.bank === null ? cell : { ...cell, text: `${cell.text} on ${mix.bank}` };
  };
  const levels = sentences(
    !settings.asJudged && score(base.mean, unit),
    `${dollars(base.costPerCall)} a call`,
  );
  const caption = `Against ${base.system} (${levels.join(", ")}), on the ` +
    `${count(denominators.testCases, "case")} set aside for testing`;
  return [
    ...tableView(caption, mixes, {
      Objective,
      Mix: (mix) => mix.name,
      Quality: (mix) => difference(mix.difference, unit),
      Cost: (mix) => costChange(mix.costRatio),
      Result: (mix) => mix.isInUse ? "in use" : resultCell(mix),
    }),
    ...tableView("Where requests go", routes, {
      Objective,
      "Answered by": sharesText,
      [`When ${settings.on.join(" / ")} is`]: ({ groups }) => series(groups, 8),
    }),
    ...tableView(`The router on each ${groupNoun(settings.by)}`, banks, {
      Objective,
      [rowHeader(settings.by)]: (row) => row.bank,
      Cases: (row) => integer(row.cases),
      Quality: (row) => difference(row.difference, unit),
      Bounds: (row) => differenceRange(row, unit),
      Result: (row) => choiceCell(row, unit),
    }),
    ...tableView("Bounds on quality", changed, {
      Objective,
      Mix: (mix) => mix.name,
      [`Against ${base.system}`]: (mix) => differenceRange(mix, unit),
      "The router against it": ({ gain }) => gain ? differenceRange(gain, unit) : UNKNOWN,
    }, { isDetail: true }),
    ...tableView("Bounds on cost", changed, {
      Objective,
      Mix: (mix) => mix.name,
      "A call": (mix) => dollars(mix.costPerCall),
      "Per call": (mix) => costRange(mix.costRatioLower, mix.costRatioUpper),
      "Per accepted task": (mix) =>
        interval(
          { lower: mix.acceptedCostRatioLower, upper: mix.acceptedCostRatioUpper },
          costChange,
        ),
    }, { isDetail: true }),
  ];
}
