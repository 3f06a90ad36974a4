import type { CaseTrial } from "../../../analysis/cases/details.ts";
import { shownPair } from "../../../analysis/cases/shown_pair.ts";
import { integer } from "../../../core/format.ts";
import type { ReportData } from "../../../results/report.ts";
import { otherArm } from "../../../trials/pairing/arms.ts";
import { caseHtml, caseLine, type CaseView } from "../../cases/case_html.ts";
import { menus, outcomeFilters, searchTest } from "../../cases/filters.ts";
import {
  hasText,
  listCases,
  type ListedCase,
  type Listing,
  trialsOf,
} from "../../cases/listing.ts";
import { html } from "../../html/markup.ts";
import { offerDownload, reportJson } from "../json_export.ts";
import { casesCsv, printedHtml } from "./exports.ts";
import { filterInSteps } from "./filter_in_steps.ts";
import { type Controls, frameHtml } from "./frame.ts";
import { caseFragment, linkedCase } from "./links.ts";

const PAGE_CASES = 50;
const ARROW_STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };
const LETTER_STEPS: Record<string, number> = { j: 1, k: -1 };

/** Makes the case explorer work. */
export function wireCases(root: HTMLElement): void {
  new Explorer(root, root.dataset.cases ? JSON.parse(root.dataset.cases) : listingInReport(root));
}

/** The page's explorers are in the order of its lists of cases. */
function listingInReport(root: HTMLElement): Listing {
  const { results }: ReportData = JSON.parse(reportJson());
  const listings = results.filter(({ kind, rows }) => kind === "cases" && rows.length > 0);
  return listings[
    [...document.querySelectorAll("[data-cases]")].indexOf(root)
  ] as unknown as Listing;
}

/** A filtered list of cases, of which one is open. */
class Explorer {
  readonly #root: HTMLElement;
  readonly #listing: Listing;
  readonly #all: ListedCase[];
  readonly #controls: Controls;
  readonly #search: HTMLInputElement;
  #outcome = 0;
  /** The cases that pass the filters, and the place among them of the open one. */
  #kept: ListedCase[] = [];
  #open = 0;
  #picked: CaseView["picked"];
  #stopFiltering?: () => void;
  /** The place of the first case on the drawn page of the list. */
  #drawnPage?: number;

  constructor(root: HTMLElement, listing: Listing) {
    this.#root = root;
    this.#listing = listing;
    this.#all = listCases(listing);
    this.#controls = {
      outcomes: outcomeFilters(listing)
        .map((filter) => ({ ...filter, cases: this.#all.filter(filter.test).length }))
        .filter(({ cases }) => cases > 0),
      menus: menus(listing),
      hasText: hasText(listing),
      isReport: !root.closest(".in-notebook"),
    };
    root.tabIndex = -1;
    root.innerHTML = `${frameHtml(this.#controls)}`;
    this.#search = root.querySelector("[type=search]")!;
    root.addEventListener("click", (event) => this.#onClick(event));
    root.addEventListener("keydown", (event) => this.#onKey(event));
    root.addEventListener("input", ({ target }) => {
      if ((target as HTMLInputElement).type === "checkbox") this.#drawCase();
      else this.#filter();
    });
    addEventListener("beforeprint", () => {
      if (root.isConnected) this.#part("printed").innerHTML = `${printedHtml(listing, this.#kept)}`;
    });
    addEventListener("afterprint", () => this.#part("printed").replaceChildren());
    this.#showAll(0);
    if (!this.#controls.isReport) return;
    offerDownload(this.#part("csv"), "text/csv", () => casesCsv(listing, this.#kept));
    addEventListener("hashchange", () => this.#followLink());
    this.#followLink();
  }

  #part(name: string): HTMLElement {
    return this.#root.querySelector(`[data-part=${name}]`)!;
  }

  #buttons(name: string): HTMLButtonElement[] {
    return [...this.#root.querySelectorAll<HTMLButtonElement>(`button[name=${name}]`)];
  }

  #onClick({ target }: MouseEvent): void {
    const button = (target as Element).closest("button");
    if (!button) return;
    const value = Number(button.value);
    if (button.name === "case") this.#openCase(value);
    if (button.name === "step") this.#step(value);
    if (button.name === "page") this.#openCase(this.#pageStart() + value * PAGE_CASES);
    if (button.name === "trial") this.#pickTrial(value);
    if (button.name === "outcome") {
      this.#outcome = value === this.#outcome ? 0 : value;
      this.#filter();
    }
  }

  /** Letters are text in the search box and in menus. Arrows scroll the page from the open case. */
  #onKey(event: KeyboardEvent): void {
    event.stopPropagation();
    const { key, ctrlKey, metaKey, altKey, isComposing } = event;
    const target = event.target as HTMLElement;
    if (ctrlKey || metaKey || altKey || isComposing || target.matches("select")) return;
    const isTyping = target === this.#search;
    const isInList = isTyping || target.closest(".list") !== null;
    const step = (isInList && ARROW_STEPS[key]) || (!isTyping && LETTER_STEPS[key]);
    if (step) this.#step(step);
    else if (key === "Enter" && isTyping) this.#currentLine()?.focus();
    else if (key === "/" && !isTyping) {
      this.#search.focus();
      this.#search.select();
    } else return;
    event.preventDefault();
  }

  #filter(): void {
    const { outcomes, menus } = this.#controls;
    const tests = [
      outcomes[this.#outcome].test,
      ...[...this.#root.querySelectorAll("select")].flatMap(({ value }, i) =>
        value === "" ? [] : menus[i].filters[Number(value)].test
      ),
      searchTest(this.#listing, this.#search.value),
    ];
    this.#stopFiltering?.();
    this.#part("count").textContent = "Searching…";
    this.#stopFiltering = filterInSteps(
      this.#all,
      (item) => tests.every((test) => test(item)),
      (kept) => this.#show(kept, 0),
    );
  }

  #showAll(open: number): void {
    this.#stopFiltering?.();
    this.#outcome = 0;
    for (const control of [this.#search, ...this.#root.querySelectorAll("select")]) {
      control.value = "";
    }
    this.#show(this.#all, open);
  }

  #show(kept: ListedCase[], open: number): void {
    this.#kept = kept;
    this.#drawnPage = undefined;
    this.#buttons("outcome").forEach((chip, i) => chip.ariaPressed = String(i === this.#outcome));
    this.#openCase(open);
  }

  #followLink(): void {
    const { id, item } = linkedCase(this.#all);
    if (id === null) return;
    if (!item) {
      this.#part("case").innerHTML = `${html`<p class="muted">Case ${id} is not listed here.</p>`}`;
    } else if (this.#kept.includes(item)) this.#openCase(this.#kept.indexOf(item));
    else this.#showAll(item.place);
    this.#root.querySelector(".opened")!.scrollIntoView();
    this.#root.focus({ preventScroll: true });
  }

  #step(by: number): void {
    if (this.#kept[this.#open + by]) this.#openCase(this.#open + by);
  }

  /** Keeps the focus in the explorer, and goes back to the case's top if the reader scrolled on. */
  #openCase(place: number): void {
    this.#open = place;
    this.#picked = undefined;
    const wasInList = this.#part("list").contains(document.activeElement);
    const hadFocus = this.#root.contains(document.activeElement);
    if (this.#drawnPage !== this.#pageStart()) this.#drawList();
    this.#drawCase();
    this.#markOpenLine();
    if (wasInList) this.#currentLine()?.focus({ preventScroll: true });
    if (!hadFocus) return;
    const { activeElement } = document;
    if (!this.#root.contains(activeElement) || activeElement!.matches(":disabled")) {
      this.#root.focus({ preventScroll: true });
    }
    const opened = this.#root.querySelector(".opened")!;
    if (opened.getBoundingClientRect().top < 0) opened.scrollIntoView();
  }

  /** Shows a trial, beside the other system's on the same wording. */
  #pickTrial(place: number): void {
    const item = this.#kept[this.#open];
    const trials = trialsOf(this.#listing, item);
    const { arm, wording } = trials[place];
    const other = otherArm(arm);
    const shown = this.#buttons("trial").filter(({ ariaPressed }) => ariaPressed === "true")
      .map(({ value }) => trials[Number(value)]);
    const ofWording = (trial: CaseTrial): boolean => trial.wording === wording;
    const beside = shown.find((trial) => trial.arm === other && ofWording(trial)) ??
      shownPair(trials.filter(ofWording), item.outcome, this.#listing.settings)[other];
    this.#picked = { [arm]: place, [other]: beside && trials.indexOf(beside) };
    this.#drawCase();
    this.#buttons("trial").find(({ value }) => value === `${place}`)!.focus({
      preventScroll: true,
    });
  }

  #pageStart(): number {
    return this.#open - this.#open % PAGE_CASES;
  }

  #currentLine(): HTMLElement | null {
    return this.#part("list").querySelector("[aria-current=true]");
  }

  #drawList(): void {
    const start = this.#drawnPage = this.#pageStart();
    const lines = this.#kept.slice(start, start + PAGE_CASES).map((item, i) =>
      html`
        <li>
          <button type="button" class="line" name="case" value="${start + i}">
            ${caseLine(this.#listing, item)}
          </button>
        </li>
      `
    );
    this.#part("list").innerHTML = lines.join("");
    for (const button of this.#buttons("page")) {
      button.disabled = !this.#kept[start + Number(button.value) * PAGE_CASES];
    }
  }

  #markOpenLine(): void {
    for (const line of this.#buttons("case")) {
      const isOpen = Number(line.value) === this.#open;
      line.ariaCurrent = String(isOpen);
      line.tabIndex = isOpen ? 0 : -1;
    }
    for (const button of this.#buttons("step")) {
      button.disabled = !this.#kept[this.#open + Number(button.value)];
    }
    this.#part("count").textContent = this.#kept.length === 0
      ? "No case matches"
      : `${integer(this.#open + 1)} of ${integer(this.#kept.length)}`;
    const list = this.#part("list");
    // Only the list scrolls: scrollIntoView would move the page too.
    const { offsetTop = 0, offsetHeight = 0 } = this.#currentLine() ?? {};
    const least = offsetTop + offsetHeight - list.clientHeight;
    list.scrollTop = Math.min(offsetTop, Math.max(list.scrollTop, least));
  }

  #drawCase(): void {
    const item = this.#kept[this.#open];
    this.#root.querySelector<HTMLElement>(".opened")!.hidden = !item;
    const isMarked = this.#root.querySelector<HTMLInputElement>("[type=checkbox]")?.checked;
    const view = { picked: this.#picked, isMarked, isLive: true };
    this.#part("case").innerHTML = item ? `${caseHtml(this.#listing, item, view)}` : "";
    if (item) this.#part("link")?.setAttribute("href", caseFragment(item, this.#all));
  }
}
