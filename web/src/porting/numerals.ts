// JSON numbers as they are spelled. JavaScript rounds 1234567890123456789 as it reads it, so a
// number that must be written back as it was travels as a marked string in the meantime.
import { randomId } from "../storage/web.js";

const MARK = /* @__PURE__ */ `number-${randomId()}:`;
const STRING_OR_NUMERAL = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
/** A numeral can lose its value only if it has this many digits, or is very close to zero. */
const LONG = 16;
const TINY = /[eE]-0*[1-9]\d\d/g;
const NUMERAL = /[\d.]+(?:[eE][+-]?\d+)?/y;

export function mark(numeral: string): string {
  return MARK + numeral;
}

/** The numeral that a marked value stands for. */
export function numeralOf(value: unknown): string | undefined {
  if (typeof value === "string" && value.startsWith(MARK)) return value.slice(MARK.length);
}

/** Like JSON.parse, but the numerals that `keeps` picks are marked. */
export function parseMarked(text: string, keeps: (numeral: string) => boolean): unknown {
  const replace = (token: string) =>
    token[0] !== '"' && keeps(token) ? `"${mark(token)}"` : token;
  return JSON.parse(text.replace(/^\ufeff/, "").replace(STRING_OR_NUMERAL, replace));
}

export function stringifyMarked(value: unknown): string {
  return JSON.stringify(value).replace(new RegExp(`"${MARK}([^"]*)"`, "g"), "$1");
}

/** Whether JavaScript would write this numeral back in any other way. */
export function isRespelled(numeral: string): boolean {
  return `${Number(numeral)}` !== numeral;
}

/** Whether it would write back another value. */
export function isRounded(numeral: string): boolean {
  const digits = (of: string) =>
    /^[^e1-9]*([1-9](?:[\d.]*[1-9])?)/i.exec(of)?.[1]?.replace(".", "");
  return isRespelled(numeral) && digits(`${Number(numeral)}`) !== digits(numeral);
}

/** A quick look that never misses a rounded numeral, but may take part of a string for one. */
export function mayBeRounded(text: string): boolean {
  const isDigit = (index: number) => {
    const code = text.charCodeAt(index);
    return (code >= 48 && code <= 57) || code === 46; // The point counts too.
  };
  let checkedUpTo = 0;

  function isRoundedAt(index: number): boolean {
    let start = index;
    while (isDigit(start - 1)) start--;
    NUMERAL.lastIndex = start;
    const [numeral = ""] = NUMERAL.exec(text) ?? [];
    checkedUpTo = start + numeral.length;
    // Ids and hashes are full of digits, but what comes before those is no part of JSON's syntax.
    const before = text[start - (text[start - 1] === "-" ? 2 : 1)] ?? "";
    return !/[^\s:,[]/.test(before) && isRounded(numeral);
  }

  // Every long numeral covers two of these places in a row, so most of the text is never read.
  for (let index = 0; index < text.length; index += LONG / 2) {
    const isLong = index >= checkedUpTo && isDigit(index) && isDigit(index + LONG / 2);
    if (isLong && isRoundedAt(index)) return true;
  }
  return [...text.matchAll(TINY)].some(({ index }) => isDigit(index - 1) && isRoundedAt(index - 1));
}
