// JSON numbers as they are spelled. JavaScript rounds 1234567890123456789 as it reads it, so a
// number that must be written back as it was travels as a marked string in the meantime.
import { randomId } from "../storage/web.js";

const MARK = /* @__PURE__ */ `number-${randomId()}:`;
const STRING_OR_NUMERAL = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
/** A numeral can lose its value only if it has many digits, or is very close to zero. */
const SUSPECT = /[\d.]{16,}(?:e[+-]?\d+)?|e-0*[1-9]\d\d/gi;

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
  for (const { 0: found, index } of text.matchAll(SUSPECT)) {
    if (/^e/i.test(found) || (text[index - 1] !== '"' && isRounded(found))) return true;
  }
  return false;
}
