// What the page decides without Python: current and valid, too new, past a limit, valid to save.
import { failure, SaveError, type Violation } from "../errors.js";
import type { Failure } from "../types.js";
import { parse, sizeViolation, valueViolation } from "./json.js";
import { get, split, withValue } from "./pointers.js";
import { labelOf, readStamp, type Stamp, writeStamp } from "./stamps.js";

export interface Domain {
  id: string;
  stamp: Stamp;
  floor: number;
  current: number;
  /** Ajv's precompiled validator of the live schema. */
  validate: ((document: unknown) => boolean) & { errors?: AjvError[] | null };
}

interface AjvError {
  instancePath: string;
  message?: string;
  params: { additionalProperty?: string };
}

/** The layers of a stored text, from the outside in. */
export interface Layers {
  root?: unknown;
  /** Whether the value at `at` is a JSON string. */
  quoted?: boolean;
  stored?: unknown;
  document?: unknown;
}

export type Verdict =
  | ({ state: "current" | "outdated" | "unknown"; failure?: undefined } & Layers)
  | ({ state: "too-new" | "unknown"; failure: Failure } & Layers);

export function inspect(domain: Domain, text: string, at: string): Verdict {
  const { value: root, violation } = parse(text);
  if (violation) return pastLimit(domain, violation);
  return { ...(at ? inspectEmbedded(domain, get(root, split(at))) : judge(domain, root)), root };
}

/** A part, or the value at `at`: an object or a JSON string. */
export function inspectEmbedded(domain: Domain, embedded: unknown): Verdict {
  if (typeof embedded !== "string") return judge(domain, embedded);
  const { value, violation } = parse(embedded);
  return violation ? pastLimit(domain, violation) : { ...judge(domain, value), quoted: true };
}

/** The text to store for a current document, in the layers that it came in. Throws a SaveError. */
export function serialize(domain: Domain, document: unknown, at = "", layers: Layers = {}): string {
  const refuse = (...errors: Violation[]): never => {
    const message = `${domain.id}: not saved, because it is invalid ${describe(errors)}`;
    throw new SaveError("invalid", message, { errors });
  };
  const unfit = valueViolation(document) ?? (at ? valueViolation(layers.root) : undefined);
  if (unfit) refuse(unfit);
  // A newer release's document must not be relabelled as current.
  if ("pointers" in domain.stamp && tooNew(domain, document)) {
    refuse({ path: domain.stamp.pointers[0] as string, message: "is a newer release's version" });
  }
  const stored = writeStamp(domain.stamp, domain.current, document, layers.stored);
  // A new draft has only its wrapper to say how it is embedded.
  const quoted = layers.quoted || (at && typeof get(layers.root, split(at)) === "string");
  const embedded = quoted ? JSON.stringify(stored) : stored;
  const text = JSON.stringify(withValue(layers.root, split(at), embedded)) ?? "";
  const tooLarge = sizeViolation(text);
  if (tooLarge) refuse(tooLarge);
  // What is validated is what the next `open` will read: without undefined, and with dates as text.
  domain.validate.errors = null;
  const verdict = inspect(domain, text, at);
  if (verdict.state !== "current") refuse(...violations(domain, verdict));
  return text;
}

function judge(domain: Domain, stored: unknown): Verdict {
  const failed = tooNew(domain, stored);
  if (failed) return { state: "too-new", failure: failed };
  const { version = -1, document } = readStamp(domain.stamp, stored);
  if (document === undefined || version < domain.floor) return { state: "unknown" };
  if (version < domain.current) return { state: "outdated" };
  return { state: isValid(domain, document) ? "current" : "unknown", stored, document };
}

function isValid(domain: Domain, document: unknown): boolean {
  try {
    return domain.validate(document);
  } catch {
    return false; // A pattern overflowed the stack. Python decides.
  }
}

function tooNew({ id, stamp, current }: Domain, stored: unknown): Failure | undefined {
  const { version = -1, label } = readStamp(stamp, stored);
  if (version <= current) return;
  const currentVersion = labelOf(stamp, current);
  const spell = (value: unknown) => [value].flat().join(".").slice(0, 40);
  const message = `${id}: version ${spell(label)} is newer than ${spell(currentVersion)}, the newest that this release knows`;
  return failure("too-new", message, { domain: id, claimedVersion: label, currentVersion });
}

function pastLimit({ id }: Domain, violation: Violation): Verdict {
  const fields = { domain: id, claimedVersion: null, errors: [violation] };
  const message = `${id}: invalid document ${describe(fields.errors)}`;
  return { state: "unknown", failure: failure("invalid", message, fields) };
}

function violations({ validate }: Domain, verdict: Verdict): Violation[] {
  const fromSchema = validate.errors?.map(({ instancePath, message, params }) => ({
    path: instancePath,
    message: [message, params.additionalProperty?.slice(0, 40)].filter(Boolean).join(": "),
  }));
  const fromLimits = (verdict.failure?.error as { errors?: Violation[] } | undefined)?.errors;
  return fromSchema ?? fromLimits ?? [{ path: "", message: "cannot be stamped as current" }];
}

function describe([first]: Violation[]): string {
  return `at ${first?.path.slice(0, 200) || "the top level"}: ${first?.message}`;
}
