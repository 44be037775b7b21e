import type { Violation } from "../errors.js";
import { type Holder, join } from "./pointers.js";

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
  return { value, violation: valueViolation(value) };
}

export function sizeViolation(text: string): Violation | undefined {
  const tooLarge =
    text.length > MAX_BYTES || (text.length * 3 > MAX_BYTES && new Blob([text]).size > MAX_BYTES);
  return tooLarge ? { path: "", message: "is larger than the limit of 64 MiB" } : undefined;
}

/** Finds what JSON.stringify would silently turn into null or {}, and nesting past the limit. */
export function valueViolation(root: unknown): Violation | undefined {
  const path: string[] = [];
  const visit = (value: unknown, depth: number): string | undefined => {
    if (typeof value === "number" ? !Number.isFinite(value) : typeof value === "bigint") {
      const problem = Number.isNaN(value) ? "is NaN" : "is too large a number";
      return `${problem}, which JSON cannot hold`;
    }
    if (typeof value !== "object" || value === null) return;
    if (depth >= MAX_DEPTH) return TOO_DEEP;
    let problem: string | undefined;
    if (Array.isArray(value)) {
      const index = value.findIndex((item) => {
        problem = visit(item, depth + 1);
        return problem;
      });
      if (problem) path.unshift(`${index}`);
      return problem;
    }
    if (Symbol.toStringTag in value && !("toJSON" in value)) {
      return `is a ${value[Symbol.toStringTag]}, not JSON`;
    }
    for (const key in value) {
      const item = (value as Holder)[key];
      if (typeof item !== "string") problem = visit(item, depth + 1);
      if (problem) {
        path.unshift(key);
        return problem;
      }
    }
  };
  const message = visit(root, 0);
  return message
    ? { path: join(message === TOO_DEEP ? path.slice(0, 8) : path), message }
    : undefined;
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
