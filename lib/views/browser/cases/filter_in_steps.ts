/** The longest that filtering holds up the page, in milliseconds. */
const STEP = 25;

/**
 * Filters a list, pausing for keys and clicks while a search reads many long texts. A quick filter
 * is done before this returns. The function that it returns abandons a slow one.
 */
export function filterInSteps<Item>(
  items: readonly Item[],
  test: (item: Item) => boolean,
  onDone: (kept: Item[]) => void,
): () => void {
  const kept: Item[] = [];
  let next = 0;
  let timer: ReturnType<typeof setTimeout> | undefined;
  const step = (): void => {
    const deadline = performance.now() + STEP;
    while (next < items.length && (next % 32 !== 0 || performance.now() < deadline)) {
      if (test(items[next])) kept.push(items[next]);
      next++;
    }
    if (next < items.length) timer = setTimeout(step);
    else onDone(kept);
  };
  step();
  return () => clearTimeout(timer);
}
