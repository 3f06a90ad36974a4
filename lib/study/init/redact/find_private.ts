import { findPhoneNumbersInText } from "libphonenumber-js";
// @ts-types="@types/validator"
import validator from "validator";
import { KEY_SHAPES, SECRET_SETTING } from "../../../io/secret_shapes.ts";
import type { PrivateKind } from "../../../results/init.ts";

/** A stretch of text that is, or may be, private. */
export interface Find {
  kind: PrivateKind;
  start: number;
  end: number;
  /** The same for every spelling of one value. */
  value: string;
  /**
   * `likely` has only its shape to go by. `reference` is called an order's number or the like.
   * `none` is a number that is private only if another place shows that it is.
   */
  evidence: "sure" | "likely" | "reference" | "none";
}

/**
 * It starts at the start of a word, or after an escape such as `\n`, which keeps the search linear.
 */
const EMAIL =
  /(?:(?<=\\[nrt])|(?<![\w\p{sc=Latin}\\]))[\w\p{sc=Latin}][\w\p{sc=Latin}.+'-]{0,63}(?:@|%40)(?:[\d\p{sc=Latin}-]+\.)+[a-z]{2,}/giu;
/** As in `my password is hunter22` and `API_KEY=a1b2c3`. A word with no digit is not taken. */
const STATED_SECRET =
  /(?<=(?:password|passcode|secret|token|(?:api|access|secret)[ _-]?key)["']?(?: is:? | ?[:=] ?)["'`]?)(?=[^\s"'`]{0,64}\d)[^\s"'`]{5,}[^\s"'`.,;)}\]]/gi;

const CARD = standingAlone(/\d{13,19}|\d{4}([ .-])(?:\d{4}\1\d{4}\1\d{4}|\d{6}\1\d{4,5})/);
/** As North America writes them, and as countries with a leading 0 do. */
const NATIONAL_PHONE = standingAlone(
  /(?:1[ .-])?(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4}|0\d(?:[ .]\d\d){4}|\(?0\d{1,4}\)?[ -]\d{3,4}[ -]?\d{3,4}/,
);
const ANY_NUMBER = standingAlone(/\d{9,15}|\(?\d(?:(?:\) ?|[ .-])?\d){6,14}/);
const DATE_OR_PRICE = /^(\d{4}([.-])\d\d?\2\d\d?|\d\d?([.-])\d\d?\3\d{4})\b|^[\d ]+\.\d\d?$/;

const PHONE_CUE = cue(
  /(?:tele|cell)?phones?|tel\.?|mobile|cell|fax|whatsapp|sms|(?:call|text|reach) (?:me|us|on|at)|please call/,
  /numbers?|num|no\.?|is|at|on|to|back|home|work/,
);
const CARD_CUE = cue(/card|visa|mastercard|amex|pan/, /number|num|no\.?|is/);
const REFERENCE_CUE = cue(
  /orders?|ord|invoice|inv|tracking|booking|reservation|confirmation|reference|ref|ticket|serial|sku/,
  /numbers?|num|no\.?|ids?|code|is|was/,
);
/** How far before a number its cue may start. */
const CUE_REACH = 48;

/**
 * What may be private in a text. Where finds overlap, the earlier in the list counts. `keys` are
 * those of the JSON objects that the text is in, from the outside in.
 */
export function findPrivate(text: string, keys: readonly string[]): Find[] {
  if (text !== "" && SECRET_SETTING.test(keys.at(-1) ?? "")) {
    const value = text.replace(/^Bearer /, "");
    const start = text.length - value.length;
    return [{ kind: "secret", start, end: text.length, value, evidence: "sure" }];
  }
  const secrets = [...text.matchAll(KEY_SHAPES), ...text.matchAll(STATED_SECRET)];
  return [
    ...secrets.map((match) => toFind(match, "secret", match[0], "sure")),
    ...findEmails(text),
    ...findInternationalPhones(text),
    ...findNumbers(text, keys),
  ];
}

/** A match as a find. */
export function toFind(
  { 0: text, index }: RegExpExecArray,
  kind: PrivateKind,
  value: string,
  evidence: Find["evidence"],
): Find {
  return { kind, start: index, end: index + text.length, value, evidence };
}

function findEmails(text: string): Find[] {
  if (!/@|%40/.test(text)) return [];
  return [...text.matchAll(EMAIL)].flatMap((match) => {
    const address = match[0].replace("%40", "@").toLowerCase();
    return validator.isEmail(address) ? toFind(match, "email", address, "sure") : [];
  });
}

function findInternationalPhones(text: string): Find[] {
  if (!/\+ ?\(?\d/.test(text)) return [];
  // `extended` also takes a number of the right length that no network has given out.
  return findPhoneNumbersInText(text, { extended: true })
    .filter(({ startsAt, endsAt }) => !DATE_OR_PRICE.test(text.slice(startsAt + 1, endsAt)))
    .map(({ number, startsAt: start, endsAt: end }) => (
      { kind: "phone", start, end, value: nationalDigits(number.nationalNumber), evidence: "sure" }
    ));
}

/**
 * Cards, and phone numbers with no country code. An order's number can have the shape of either.
 */
function findNumbers(text: string, keys: readonly string[]): Find[] {
  const keyWords = keys.slice(-2).join(" ").replace(/(?<=[a-z])(?=[A-Z])|_/g, " ");
  const evidence = (
    { index }: RegExpExecArray,
    ownCue: RegExp,
    otherwise: Find["evidence"],
  ): Find["evidence"] => {
    const before = `${keyWords} ${text.slice(Math.max(0, index - CUE_REACH), index)}`;
    return ownCue.test(before) ? "sure" : REFERENCE_CUE.test(before) ? "reference" : otherwise;
  };
  const cards = [...text.matchAll(CARD)].map((match) => {
    const digits = match[0].replace(/\D/g, "");
    const isValid = validator.isCreditCard(digits);
    const isSpaced = match[0].includes(" ");
    const shown = evidence(match, CARD_CUE, isValid ? "likely" : "none");
    return toFind(match, "card", digits, isValid && isSpaced ? "sure" : shown);
  });
  const phones = (pattern: RegExp, byShape: Find["evidence"]): Find[] =>
    [...text.matchAll(pattern)].filter(([number]) => !DATE_OR_PRICE.test(number)).map((match) => {
      const digits = nationalDigits(match[0]);
      const isLongEnough = digits.length >= 9;
      return toFind(
        match,
        "phone",
        digits,
        evidence(match, PHONE_CUE, isLongEnough ? byShape : "none"),
      );
    });
  return [...cards, ...phones(NATIONAL_PHONE, "likely"), ...phones(ANY_NUMBER, "none")];
}

/** Without the 0, or North America's 1, that is dialled first. */
function nationalDigits(number: string): string {
  return number.replace(/\D/g, "").replace(/^0+|^1(?=\d{10}$)/, "");
}

/** A number that is no part of a word, of a longer number or of a price. */
function standingAlone({ source }: RegExp): RegExp {
  return new RegExp(`(?<![A-Za-z\\d$€£]|\\d[.-])(?:${source})(?![A-Za-z\\d]|[.-]\\d)`, "g");
}

/** Text whose last clause ends in one of these words, but for fillers such as `number is`. */
function cue(words: RegExp, fillers: RegExp): RegExp {
  const gap = "[^A-Za-z\\d.,;!?\\n]";
  return new RegExp(`\\b(?:${words.source})(?:${gap}+(?:${fillers.source}))*${gap}*$`, "i");
}
