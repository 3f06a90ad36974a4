/** Gives the review page its keys, and shows each next case without loading the page anew. */
export function wireReview(root: HTMLElement): void {
  let isSaving = false;

  document.addEventListener("keydown", (event) => {
    const typing = event.target instanceof HTMLInputElement && event.target.name === "reason";
    if (typing && ["Enter", "Escape"].includes(event.key)) (event.target as HTMLElement).blur();
    // A key that is held down must not label answers that nobody has read.
    if (typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    const control = [...root.querySelectorAll<HTMLElement>("[aria-keyshortcuts]")]
      .find((own) => own.getAttribute("aria-keyshortcuts") === event.key.toLowerCase());
    if (!control) return;
    event.preventDefault();
    if (control.getAttribute("name") === "reason") control.focus();
    else control.click();
  });

  root.addEventListener("submit", async (event) => {
    const form = event.target as HTMLFormElement;
    if (form.method !== "post") return;
    event.preventDefault();
    if (isSaving) return;
    isSaving = true;
    const screen = (): string | undefined => root.querySelector("article")?.dataset.screen;
    const before = screen();
    try {
      const fields = new FormData(form, event.submitter) as unknown as string[][];
      const response = await fetch(form.action, {
        method: "POST",
        body: new URLSearchParams(fields),
      });
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      root.replaceChildren(...page.querySelector("main")!.childNodes);
      if (screen() !== before) scrollTo(0, 0);
      else root.querySelector(".asked-about")?.scrollIntoView({ block: "nearest" });
    } catch {
      alert(
        "That label may not be saved: the server did not take it. Start parity review again, and reload.",
      );
    }
    isSaving = false;
  });
}
