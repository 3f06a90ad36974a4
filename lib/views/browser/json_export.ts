/** Offers the page's JSON as a download. */
export function wireJsonExport(link: HTMLElement): void {
  const json = document.getElementById("parity-report")!.textContent!;
  link.setAttribute("href", URL.createObjectURL(new Blob([json], { type: "application/json" })));
  link.hidden = false;
  addEventListener("beforeprint", () => {
    for (const details of document.querySelectorAll("details")) details.open = true;
  });
}
