import type { Violation } from "../errors.js";
import type { Transform } from "../types.js";
import { type Holder, join, jsonOf } from "./pointers.js";

const MAX_BYTES = 64 * 2 ** 20;
const MAX_DEPTH = 128;
const TOO_DEEP = `is nested more than ${MAX_DEPTH} levels deep`;

/** With neither field, the text is not JSON, and Python will say why. */
export interface Parsed {
  value?: unknown;
  violation?: Violation;
}

export function parse(text: string): Parsed {
  const violation = sizeViolation(text);
  if (violation) return { violation };
  let value: unknown;
  try {
    value = JSON.parse(text[0] === "\ufeff" ? text.slice(1) : text);
  } catch {
    // Deep nesting kills the Python interpreter before it finds that the text is broken.
    return opensTooDeep(text) ? { violation: { path: "", message: TOO_DEEP } } : {};
  }
  return { value, violation: isSound([value], -1) ? undefined : valueViolation(value) };
}

/** Every open comes here. A parsed value can only be too deep or hold too large a number. */
function isSound(holder: object, depth: number): boolean {
  if (depth >= MAX_DEPTH) return false;
  if (Array.isArray(holder)) {
    for (const item of holder) if (!isSoundItem(item, depth)) return false;
  } else {
    for (const key in holder) if (!isSoundItem((holder as Holder)[key], depth)) return false;
  }
  return true;
}

function isSoundItem(item: unknown, depth: number): boolean {
  if (typeof item === "number") return Number.isFinite(item);
  return typeof item !== "object" || item === null || isSound(item, depth + 1);
}

export function sizeViolation(text: string): Violation | undefined {
  const tooLarge =
    text.length > MAX_BYTES || (text.length * 3 > MAX_BYTES && new Blob([text]).size > MAX_BYTES);
  return tooLarge ? { path: "", message: "is larger than the limit of 64 MiB" } : undefined;
}

/** Finds what JSON.stringify would silently turn into null or {}, and nesting past the limit. */
export function valueViolation(root: unknown, replacer?: Transform): Violation | undefined {
  const path: string[] = [];

  function visit(given: unknown, holder: object, key: string | number, depth: number) {
    let value = typeof given === "object" ? jsonOf(given, key) : given;
    if (replacer) value = replacer.call(holder, `${key}`, value);
    const problem =
      value === null && given instanceof Date
        ? "is an invalid Date, which JSON cannot hold"
        : typeof value === "object"
          ? value && inside(value, depth)
          : scalarProblem(value, typeof key === "number");
    if (problem && depth) path.unshift(`${key}`);
    return problem;
  }

  function inside(value: object, depth: number): string | null | undefined {
    if (depth >= MAX_DEPTH) return TOO_DEEP;
    let problem: string | null | undefined;
    if (Array.isArray(value)) {
      for (let index = 0; index < value.length && !problem; index++) {
        problem = visit(value[index], value, index, depth + 1);
      }
      return problem;
    }
    if (Object.getPrototypeOf(value) !== Object.prototype) {
      const kind = {}.toString.call(value).slice(8, -1);
      if (kind !== "Object") return `is of type ${kind}, which JSON cannot hold`;
    }
    for (const key in value) {
      const item = (value as Holder)[key];
      if (typeof item !== "string") problem = visit(item, value, key, depth + 1);
      if (problem) return problem;
    }
  }

  const message = visit(root, { "": root }, "", 0);
  return message
    ? { path: join(message === TOO_DEEP ? path.slice(0, 8) : path), message }
    : undefined;
}

function scalarProblem(value: unknown, isItem: boolean): string | undefined {
  if (typeof value === "number" ? !Number.isFinite(value) : typeof value === "bigint") {
    return `${Number.isNaN(value) ? "is NaN" : "is too large a number"}, which JSON cannot hold`;
  }
  // An object only leaves such a field out, but in an array it would become null.
  if (isItem && (value === undefined || typeof value === "function" || typeof value === "symbol")) {
    return `is ${value === undefined ? "missing" : `a ${typeof value}`}, which JSON cannot hold`;
  }
}

function opensTooDeep(text: string): boolean {
  let depth = 0;
  let inString = false;
  for (let index = 0; index < text.length && depth <= MAX_DEPTH; index++) {
    const character = text[index];
    if (character === '"') inString = !inString;
    else if (inString) index += Number(character === "\\");
    else if (character === "[" || character === "{") depth++;
    else if (character === "]" || character === "}") depth--;
  }
  return depth > MAX_DEPTH;
}
