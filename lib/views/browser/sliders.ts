import {
  explore,
  type ExplorerData,
  initialState,
  type Slider,
  SLIDERS,
} from "./explorer_model.ts";

/** Makes the sizing sliders work. */
export function wireSliders(root: HTMLElement): void {
  const data: ExplorerData = JSON.parse(root.dataset.explorer!);
  const part = (name: string): HTMLElement => root.querySelector(`[data-part="${name}"]`)!;
  const sliderOf = (name: string): HTMLInputElement => root.querySelector(`input[name="${name}"]`)!;
  let state = initialState(data);

  const draw = (): void => {
    const view = explore(data, state, Math.max(280, part("curve").clientWidth));
    part("families").textContent = view.families;
    part("sentence").textContent = view.sentence;
    part("curve").innerHTML = view.curve;
    for (const name of Object.keys(SLIDERS) as Slider[]) {
      const text = SLIDERS[name].format(state[name], data.unit);
      part(name).textContent = text;
      sliderOf(name).ariaValueText = text;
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
