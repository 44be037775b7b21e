// Runs in the page: the helpers of the validators that bundle/page_validator.py writes.
import type { Violation } from "../src/errors.js";
import { join } from "../src/porting/pointers.js";

// The latest failure. Its path is collected from the inside out, as the validator returns.
let message = "";
let depth = 0;
const keys: (string | number)[] = [];

/** After a refusal, `errors` holds the first thing that is wrong. */
export function validator(accepts: (document: unknown) => boolean) {
  const validate = (document: unknown): boolean => {
    if (accepts(document)) return true;
    validate.errors = [{ path: join(keys.slice(0, depth).reverse().map(String)), message }];
    return false;
  };
  validate.errors = null as Violation[] | null;
  return validate;
}

export function fail(reason: string): false {
  message = reason;
  depth = 0;
  return false;
}

export function at(key: string | number): false {
  keys[depth++] = key;
  return false;
}

export const lacks = (name: string) => fail(`lacks the required property "${name}"`);
export const unexpected = (name: string) =>
  fail(`has the unexpected property "${name.slice(0, 40)}"`);

export function onlyOne(matches: number): boolean {
  return matches > 1 ? fail("must match exactly one of the allowed shapes") : matches === 1;
}

export function isObject(value: unknown): boolean {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export const count = (object: object) => Object.keys(object).length;

function canonical(value: unknown): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(canonical)}]`;
  const members = Object.entries(value).map(([key, item]) => JSON.stringify(key) + canonical(item));
  return `{${members.sort()}}`;
}

export function equal(left: unknown, right: unknown): boolean {
  return typeof left === "object" ? canonical(left) === canonical(right) : left === right;
}

export function repeats(items: unknown[]): boolean {
  return new Set(items.map(canonical)).size < items.length;
}

export function codePoints(text: string): number {
  return text.length - (text.match(/[\ud800-\udbff][\udc00-\udfff]/g)?.length ?? 0);
}

/** A fraction counts by its decimal value, as in schemas/comparisons.py. */
export function isMultiple(value: number, divisor: number): boolean {
  if (Number.isInteger(divisor)) return value % divisor === 0;
  const [digits, exponent] = decimal(value);
  const [unit, unitExponent] = decimal(divisor);
  const power = (from: number) => 10n ** BigInt(from - Math.min(exponent, unitExponent));
  return (digits * power(exponent)) % (unit * power(unitExponent)) === 0n;
}

/** 19.99 is [1999n, -2]. */
function decimal(value: number): [bigint, number] {
  const [mantissa = "", exponent = 0] = `${value}`.split("e");
  const [whole, fraction = ""] = mantissa.split(".");
  return [BigInt(whole + fraction), Number(exponent) - fraction.length];
}

/** V8 takes the middle of an emoji for the end, when that is spelled as the other runtimes need. */
export function pattern(source: string): RegExp {
  return new RegExp(source.split("(?![\\s\\S])").join("$"), "u");
}
