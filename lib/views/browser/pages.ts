/** Makes a long table turn its pages. */
export function wirePages(root: HTMLElement): void {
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
