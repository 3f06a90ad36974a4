// The script of reports and notebook outputs. `deno task bundle` builds bundle.txt from it.
import { explore, type ExplorerData, initialState, SLIDERS } from "./explorer_model.ts";

function wireExplorer(root: HTMLElement): void {
  const data: ExplorerData = JSON.parse(root.dataset.explorer!);
  const part = (name: string): HTMLElement => root.querySelector(`[data-part="${name}"]`)!;
  const sliderOf = (name: string): HTMLInputElement => root.querySelector(`input[name="${name}"]`)!;
  let state = initialState(data);

  const draw = (): void => {
    const view = explore(data, state, Math.max(280, part("curve").clientWidth));
    part("families").textContent = view.families;
    part("sentence").textContent = view.sentence;
    part("curve").innerHTML = view.curve;
    for (const name of Object.keys(SLIDERS) as (keyof typeof SLIDERS)[]) {
      part(name).textContent = SLIDERS[name].format(state[name]);
    }
  };
  root.addEventListener("input", ({ target }) => {
    const { name, value } = target as HTMLInputElement;
    state = { ...state, [name]: Number(value) };
    if (name === "row") sliderOf("sd").value = String(state.sd = initialState(data, state.row).sd);
    draw();
  });
  for (const control of root.querySelectorAll<HTMLInputElement>("input, select")) {
    control.disabled = false;
  }
  new ResizeObserver(draw).observe(root);
}

function wirePages(root: HTMLElement): void {
  const pages = [...root.querySelectorAll("tbody")];
  const [previous, next] = root.querySelectorAll("button");
  let page = 0;
  const turn = (by: number): void => {
    page += by;
    pages.forEach((body, i) => body.hidden = i !== page);
    root.querySelector("output")!.textContent = `Page ${page + 1} of ${pages.length}`;
    previous.disabled = page === 0;
    next.disabled = page === pages.length - 1;
  };
  previous.addEventListener("click", () => turn(-1));
  next.addEventListener("click", () => turn(1));
  turn(0);
}

function wireJsonExport(link: HTMLElement): void {
  const json = document.getElementById("parity-report")!.textContent!;
  link.setAttribute("href", URL.createObjectURL(new Blob([json], { type: "application/json" })));
  link.hidden = false;
  addEventListener("beforeprint", () => {
    for (const details of document.querySelectorAll("details")) details.open = true;
  });
}

// A notebook runs this once per output, so each element is marked when it has been wired.
const WIRING = { explorer: wireExplorer, pages: wirePages, "json-export": wireJsonExport };
for (const [name, wire] of Object.entries(WIRING)) {
  for (
    const element of document.querySelectorAll<HTMLElement>(`[data-${name}]:not([data-wired])`)
  ) {
    element.dataset.wired = "";
    wire(element);
  }
}
