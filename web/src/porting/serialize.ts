// From the app's document to the text to store: stamped, validated, and in the layers it came in.
import { describe, SaveError, type Violation } from "../errors.js";
import type { Transform } from "../types.js";
import { type Domain, inspect, type Layers, type Verdict } from "./domain.js";
import { sizeViolation, valueViolation } from "./json.js";
import { createNumberKeeper, type Restored } from "./numbers.js";
import { get, jsonOf, split, withValue } from "./pointers.js";
import { stampViolation, writeStamp } from "./stamps.js";

/** What a document was opened from. A new one has only `at` and `replacer`. */
export interface Source extends Layers {
  text?: string;
  at?: string;
  replacer?: Transform;
}

/** Throws a SaveError. A `wrapper` replaces what surrounds the document, for later calls too. */
export type Serialize = (document: unknown, wrapper?: unknown) => Restored;

export function createSerializer(domain: Domain, source: Source = {}): Serialize {
  const { at = "", replacer } = source;
  const path = split(at);
  const outerNumbers = createNumberKeeper(source.text);
  const quotedNumbers = createNumberKeeper(source.quoted);
  let root = source.root;

  function refuse(...errors: (Violation | undefined)[]): void {
    if (!errors[0]) return;
    const message = `${domain.id}: not saved, because it is invalid ${describe(errors[0])}`;
    throw new SaveError("invalid", message, { errors });
  }

  return (given, newWrapper) => {
    const wrapper = newWrapper ?? root;
    refuse(valueViolation(given, replacer) ?? (at ? valueViolation(wrapper) : undefined));
    const document = replacer
      ? JSON.parse(JSON.stringify(given, replacer) ?? "null")
      : jsonOf(given);
    refuse(stampViolation(domain.stamp, domain.current, document));
    const stored = writeStamp(domain.stamp, domain.current, document, source.stored);
    // A new draft has only its wrapper to say how the document is embedded.
    const isQuoted = at && (source.quoted || typeof get(wrapper, path) === "string");
    const inner = isQuoted ? quotedNumbers(JSON.stringify(stored) ?? "null") : undefined;
    const outer = JSON.stringify(withValue(wrapper, path, inner?.text ?? stored)) ?? "";
    refuse(sizeViolation(outer));
    // What is validated is what the next `open` will read: with no undefined, and dates as text.
    domain.validate.errors = null;
    const verdict = inspect(domain, outer, at);
    if (verdict.state !== "current") refuse(...violations(domain, verdict));
    root = wrapper;
    const { text, rounded } = outerNumbers(outer);
    return { text, rounded: [...rounded, ...(inner?.rounded ?? [])] };
  };
}

function violations({ validate }: Domain, verdict: Verdict): Violation[] {
  const fromLimits = (verdict.failure?.error as { errors?: Violation[] } | undefined)?.errors;
  return validate.errors ?? fromLimits ?? [{ path: "", message: "cannot be stamped as current" }];
}
