import { Halt } from "./call.ts";
import type { Desk } from "./caller.ts";

/** What `inParallel` works with. */
export interface Pool {
  desk: Desk;
  concurrency: number;
  /** How many requests have been answered so far. */
  calls(): number;
  report(progress: { done: number; total: number; millisecondsLeft: number | null }): void;
}

/**
 * Starts the items in order, `concurrency` at a time. Whatever goes wrong, work under way ends before
 * this does. After a halt the remaining items still get what the journal has of them, so that a
 * table never loses the rows that an earlier run gave it.
 */
export async function inParallel<T>(
  items: readonly T[],
  work: (item: T, index: number) => Promise<void>,
  { desk, concurrency, calls, report }: Pool,
): Promise<void> {
  const [start, callsBefore, errors] = [performance.now(), calls(), [] as unknown[]];
  let [next, done, recalled] = [0, 0, 0];
  const worker = async (): Promise<void> => {
    while (next < items.length && errors.length === 0) {
      try {
        await work(items[next], next++);
      } catch (error) {
        if (!(error instanceof Halt)) errors.push(error);
        desk.halt(error instanceof Halt ? error : new Halt("blocked", `${error}`));
        continue;
      }
      done++;
      // What the journal answers at once says nothing of the pace.
      if (calls() === callsBefore) recalled = done;
      const pace = done === recalled ? null : (performance.now() - start) / (done - recalled);
      report({ done, total: items.length, millisecondsLeft: pace && pace * (items.length - done) });
    }
  };
  await Promise.all(Array.from({ length: Math.min(concurrency, items.length) }, worker));
  if (errors.length > 0) throw errors[0];
}
