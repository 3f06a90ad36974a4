import { basename, join, parse } from "node:path";
import { ParityError } from "../../core/error.ts";
import { series } from "../../core/format.ts";
import { hashText } from "../../core/random.ts";
import { writeWhole } from "../../io/files.ts";
import { display, type Shown } from "../../views/html/display.ts";
import { html } from "../../views/html/markup.ts";
import { renderReport } from "../../views/html/report.ts";
import { show, type Showable, type ShowOptions } from "../../views/html/show.ts";
import {
  type Inputs,
  type NotebookData,
  type NotebookFiles,
  type NotebookOptions,
  readInputs,
} from "./inputs.ts";

/** The data of a notebook, and the way to draw it. */
export interface Notebook {
  /** Forgets the earlier data, and reads these files. */
  read(files: NotebookFiles, options?: NotebookOptions): Promise<Shown | undefined>;
  /** Draws what `make` returns, under the names of the files that it used. */
  show(
    make: (data: NotebookData) => Showable | Promise<Showable>,
    options?: ShowOptions,
  ): Promise<Shown | undefined>;
  /** Writes the report of the trials into a folder, named after their file and systems. */
  saveReport(folder: string): Promise<Shown | undefined>;
}

/**
 * Holds a notebook's data. Deno's kernel runs the next cell after an error, where a variable would
 * still hold the earlier file. After a `read` that fails, this draws and saves nothing.
 *
 * ```ts
 * import { compare, startNotebook } from "@parity-kit/parity";
 *
 * const notebook = startNotebook();
 * await notebook.read({ trials: "data/support-triage/development.csv" }, { incumbent: "large" });
 * await notebook.show(({ trials, options }) => compare(trials, options));
 * ```
 */
export function startNotebook(): Notebook {
  // The kernel shows no error for a cell that it cannot parse.
  let inputs: Inputs | Skipped = new Skipped(
    "notebook.read has not run. Run its cell; if that prints nothing, look in it for a missing " +
      "quote, comma or bracket",
  );
  return {
    read: (files, options = {}) =>
      asCell(async () => {
        inputs = new Skipped("notebook.read failed, and its cell says why");
        inputs = await readInputs(files, options);
        return note(`Read ${series(distinct(Object.values(inputs.sources)))}.`);
      }),
    show: (make, options) =>
      asCell(async () => {
        const { data, paths } = lend(inputs);
        const value = await make(data);
        const { evidence } = data.options;
        return show(value, { evidence, source: series(paths()), ...options });
      }),
    saveReport: (folder) =>
      asCell(async () => {
        const { data: { trials, options }, paths } = lend(inputs);
        const { title, name } = reportNames(paths(), options);
        await writeWhole(join(folder, name), renderReport(trials, { ...options, title }));
        return note(`Saved "${title}" as ${join(folder, name)}`);
      }),
  };
}

/** Ends a cell that has no data to work on. */
class Skipped extends Error {}

/** Runs a cell's work. An error in the user's input is shown without a stack trace. */
async function asCell(work: () => Promise<Shown | undefined>): Promise<Shown | undefined> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof Skipped) return note(`Skipped: ${error.message}.`);
    if (error instanceof ParityError) error.stack = error.message;
    throw error;
  }
}

/** The data for one cell, and the files of the parts that the cell has taken so far. */
function lend(inputs: Inputs | Skipped): { data: NotebookData; paths(): string[] } {
  if (inputs instanceof Skipped) throw inputs;
  const used: Inputs["sources"][keyof NotebookData][] = [];
  const data = new Proxy(inputs.data as NotebookData, {
    get(parts, name: keyof NotebookData) {
      if (parts[name] === undefined) throw new Skipped(`notebook.read was given no ${name}`);
      used.push(inputs.sources[name]);
      return parts[name];
    },
  });
  return { data, paths: () => distinct(used) };
}

function distinct(paths: (string | readonly string[] | undefined)[]): string[] {
  return [...new Set(paths.flatMap((path) => path || []))];
}

/** The hash tells apart files of one name in different folders. */
function reportNames(
  paths: string[],
  { incumbent, candidate }: NotebookOptions,
): { title: string; name: string } {
  const words = `${parse(paths[0]).name} ${candidate} vs ${incumbent}`.match(/[\p{L}\p{N}]+/gu)!;
  const stem = [...words.join("-")].slice(0, 60).join("");
  const hash = hashText(JSON.stringify([paths, incumbent, candidate])) >>> 0;
  return {
    title: `${candidate} against ${incumbent}, on ${series(paths.map((path) => basename(path)))}`,
    name: `${stem}-${hash.toString(36)}.html`,
  };
}

function note(text: string): Shown | undefined {
  return display(html`<p class="note">${text}</p>`, text);
}
