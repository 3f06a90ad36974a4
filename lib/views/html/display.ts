import { type Html, html, raw } from "./markup.ts";
import { RESULT_STYLES, SCRIPT } from "./page.ts";
import styles from "./styles/notebook.css" with { type: "text" };

/** What `show` would draw, for use outside a notebook. It prints as its text. */
export interface Shown {
  /** For a page or a notebook. */
  html: string;
  /** For a terminal. */
  text: string;
}

/**
 * The kernel sends outputs from a queue, but says that a cell is done without waiting for it, and
 * nbconvert drops what comes after that.
 */
const SENDING_MS = 25;

const STYLES = raw("<style>" + styles.replace(/\s+/g, " ") + "</style>");

/** Jupyter runs no script of a notebook that it does not trust, and then this hint stays. */
const HINT = html`
  <p data-hint><b>These controls are off in a saved output.</b>
    To use them, choose Run → Run All Cells.</p>
`;

/**
 * Where scripts do run, the hint goes, and a control keeps its keys: JupyterLab would take one for
 * a shortcut, and move the focus to the cell. Those that save, run a cell or leave it go on.
 */
const ACTIVATE = raw(`<script>
for (const hint of document.querySelectorAll(".pk > [data-hint]")) {
  hint.parentNode.addEventListener("keydown", (event) => {
    const { key, ctrlKey, metaKey, shiftKey } = event;
    const isForJupyter = ctrlKey || metaKey || key === "Escape" || (shiftKey && key === "Enter");
    if (!isForJupyter) event.stopPropagation();
  });
  hint.remove();
}
</script>`);

/** Sends an output to the notebook. Outside one, it returns the output. */
export function display(body: Html, text: string): Shown | undefined {
  const content = raw(`${body}`.replace(/\n\s+/g, "\n"));
  const hasControls = /<div [^<>]*data-(explorer|pages|cases)/.test(`${content}`);
  const hasScript = hasControls || /<div [^<>]*data-expires/.test(`${content}`);
  // MathJax would read the text between two dollar signs as a formula.
  const markup = html`
    <div class="pk in-notebook tex2jax_ignore mathjax_ignore">
      ${RESULT_STYLES}${STYLES}${hasControls && HINT}${content}
      ${hasScript && SCRIPT}${hasControls && ACTIVATE}
    </div>
  `.toString().trim();
  const bundle = { "text/html": markup, "text/plain": text };
  const kernel = jupyterKernel();
  if (kernel) {
    kernel.broadcast("display_data", { data: bundle, metadata: {} });
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, SENDING_MS);
    return undefined;
  }
  return Object.defineProperties({ html: markup, text }, {
    [Symbol.for("Jupyter.display")]: { value: () => bundle },
    [Symbol.for("Deno.customInspect")]: { value: () => text },
  });
}

function jupyterKernel(): typeof Deno.jupyter | undefined {
  try {
    return Deno.jupyter;
  } catch {
    return undefined; // outside a kernel, reading it throws
  }
}
