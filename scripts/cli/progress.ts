import { printable } from "../../lib/views/terminal/terminal.ts";

/** One line on standard error that shows how far a long job has come. */
export interface ProgressBar {
  /** `fraction` runs from 0 to 1. Call it as often as you like: drawing is throttled. */
  update(fraction: number, text: string): void;
  /** Clears the line. A later `update` draws it again. */
  done(): void;
}

/** A job that ends sooner than this shows no bar. */
const QUIET_MS = 300;
const REDRAW_MS = 80;
const BAR_WIDTH = 24;
const CLEAR_LINE = "\r\x1b[2K";

/** A progress bar, silent unless standard error is a terminal. */
export function progressBar(): ProgressBar {
  if (!Deno.stderr.isTerminal()) return { update() {}, done() {} };
  const write = (text: string): void => void Deno.stderr.writeSync(new TextEncoder().encode(text));
  let nextDraw = performance.now() + QUIET_MS;
  let isDrawn = false;
  return {
    update(fraction, text) {
      if (performance.now() < nextDraw) return;
      nextDraw = performance.now() + REDRAW_MS;
      isDrawn = true;
      write(CLEAR_LINE + progressLine(fraction, text, Deno.consoleSize().columns || 80));
    },
    done() {
      if (isDrawn) write(CLEAR_LINE);
      isDrawn = false;
    },
  };
}

/** The bar, its percentage and the text, cut so that the line never wraps. */
export function progressLine(fraction: number, text: string, columns: number): string {
  const share = Math.min(1, Math.max(0, fraction || 0));
  const bar = "█".repeat(Math.round(share * BAR_WIDTH)).padEnd(BAR_WIDTH, "░");
  const percentage = `${Math.floor(share * 100)}%`.padStart(4);
  return `${bar} ${percentage}  ${printable(text)}`.slice(0, columns - 1);
}
