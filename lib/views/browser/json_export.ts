/** The JSON that a report holds. */
export function reportJson(): string {
  return document.getElementById("parity-report")!.textContent!;
}

/** Makes a link download a file, which is made when the link is followed. */
export function offerDownload(link: HTMLElement, type: string, text: () => string): void {
  link.setAttribute("href", "#");
  link.addEventListener("click", () => {
    URL.revokeObjectURL(link.getAttribute("href")!);
    link.setAttribute("href", URL.createObjectURL(new Blob([text()], { type })));
  });
}

/** Offers the page's JSON as a download, and opens what is folded for printing. */
export function wireJsonExport(link: HTMLElement): void {
  offerDownload(link, "application/json", reportJson);
  link.hidden = false;
  addEventListener("beforeprint", () => {
    for (const details of document.querySelectorAll("details")) details.open = true;
  });
}
