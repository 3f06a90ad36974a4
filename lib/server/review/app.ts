import { bodyLimit } from "hono/body-limit";
import { csrf } from "hono/csrf";
import { HTTPException } from "hono/http-exception";
import { ParityError } from "../../core/error.ts";
import { spell } from "../../core/notice.ts";
import { checkOptions } from "../../core/options.ts";
import type { HumanLabel } from "../../judges/labels/labels.ts";
import type { ReviewResult } from "../../results/study.ts";
import { openTask, TASK_OPTIONS, type TaskOptions } from "../../study/review/open_task.ts";
import { reviewProgress } from "../../study/review/review.ts";
import { ReviewSession } from "../../study/review/review_session.ts";
import { type Access, guardedApp } from "../access.ts";
import { messagePage, namePage, PAGE_POLICY, stepPage } from "./page.ts";
/** Options for `reviewServer`. */
export interface ReviewServerOptions extends TaskOptions, Access {
  /** Told of each appeal as it is made. */
  onAppeal?(appeal: HumanLabel): void;
}

const LARGEST_FORM = 2 ** 15;

/**
 * The page on which people label results, a study or a review queue, blind to which system gave
 * which answer. Each label is on disk before the next case shows. Beyond loopback it needs a token.
 *
 * ```ts
 * import { reviewServer } from "@parity-kit/parity";
 *
 * const labels = `${await Deno.makeTempDir()}/labels.jsonl`;
 * const server = await reviewServer("data/review/answers.csv", { incumbent: "large", labels });
 * console.log((await server.fetch(new Request("http://localhost/?reviewer=me"))).status); // 200
 * ```
 */
export async function reviewServer(
  paths: string | readonly string[],
  options: ReviewServerOptions = {},
): Promise<
  { fetch(request: Request): Response | Promise<Response>; progress(): Promise<ReviewResult> }
> {
  const { host, token, onAppeal, ...asked } = checkOptions("reviewServer", options, [
    ...TASK_OPTIONS,
    "host",
    "token",
    "onAppeal",
  ]);
  const app = guardedApp({ host, token }, PAGE_POLICY);
  const session = new ReviewSession(() => openTask([paths].flat(), asked));
  await session.state();

  // Another site's form must not be able to give labels.
  app.use(csrf(), bodyLimit({ maxSize: LARGEST_FORM }));
  app.onError((error, context) => {
    if (error instanceof HTTPException) return error.getResponse();
    if (!(error instanceof ParityError)) console.error(error);
    const told = error instanceof ParityError
      ? spell(error, "terminal")
      : "The label may not be saved.";
    return context.html(
      messagePage(told, context.req.query("reviewer")),
      error instanceof ParityError ? 409 : 500,
    );
  });

  app.get("/", async (context) => {
    const { reviewer = "", item, repeated } = context.req.query();
    if (reviewer.trim() === "") return context.html(namePage());
    const step = await session.next(reviewer.trim(), item);
    return context.html(
      stepPage(step, { reviewer: reviewer.trim(), isRepeated: repeated !== undefined }),
    );
  });

  app.post("/", async (context) => {
    const reviewer = context.req.query("reviewer")?.trim() ?? "";
    const form = await context.req.parseBody<Record<string, string>>();
    const query = new URLSearchParams({ reviewer });
    if (form.undo) {
      await session.add(reviewer, [{ review_id: `${form.undo}`, human: null }]);
      query.set("item", `${form.undo}`);
    } else {
      const label = {
        review_id: `${form.item}`,
        human: `${form.human}`,
        reason: `${form.reason ?? ""}`,
        appeal: "appeal" in form,
      };
      if (await session.add(reviewer, [label]) === 0) query.set("repeated", "");
      else if (label.appeal) onAppeal?.({ ...label, reviewer, case_id: `${form.case}` });
    }
    return context.redirect(`/?${query}`, 303);
  });
  return { fetch: app.fetch, progress: () => reviewProgress(session) };
}
