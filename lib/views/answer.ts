import type { Tone } from "./wording.ts";

/** One of the few numbers on a report's first screen. */
export interface KeyFigure {
  label: string;
  value: string;
  detail: string;
  tone: Tone;
}

/** A report's first screen, for a reader who knows no statistics. */
export interface Answer {
  title: string;
  /** What kind of evidence this is. */
  label: string;
  headline: string;
  tone: Tone;
  summary: string;
  figures: KeyFigure[];
}
