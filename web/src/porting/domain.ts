// What the page can tell about a stored text without Python: current, too new or past a limit.
import { describe, failure, type Violation } from "../errors.js";
import type { Failure } from "../types.js";
import type { Addition } from "./additions.js";
import { parse } from "./json.js";
import { get, split } from "./pointers.js";
import { type Claim, labelOf, readStamp, type Stamp } from "./stamps.js";

export interface Domain {
  id: string;
  stamp: Stamp;
  floor: number;
  current: number;
  /** From this version on, every step is `unchanged`. */
  unchangedFrom: number;
  /** The fields that those steps added. */
  additions?: Addition[];
  /** The generated validator of the live schema. */
  validate: ((document: unknown) => boolean) & { errors?: Violation[] | null };
  /** While this is set, the validator has yet to be fetched, and no document counts as valid. */
  load?(): Promise<Failure | undefined>;
}

/** The layers of a stored text, from the outside in. */
export interface Layers {
  root?: unknown;
  /** The value at `at`, if that is a JSON string. */
  quoted?: string;
  /** The document with its envelope, if the domain has one. */
  stored?: unknown;
  document?: unknown;
}

export interface Verdict extends Layers, Partial<Claim> {
  state: "current" | "outdated" | "too-new" | "unknown";
  /** This is set if the text fails for a reason that needs no explaining by Python. */
  failure?: Failure;
}

/** For a call that rejects, because it has no status in which to report a failure. */
export async function requireValidator(domain: Domain): Promise<void> {
  const failed = await domain.load?.();
  if (failed) throw failed.error;
}

export function inspect(domain: Domain, text: string, at: string): Verdict {
  const { value: root, violation } = parse(text);
  if (violation) return pastLimit(domain, violation);
  return { ...(at ? inspectEmbedded(domain, get(root, split(at))) : judge(domain, root)), root };
}

/** For a part, or the value at `at`, either of which is an object or a JSON string. */
export function inspectEmbedded(domain: Domain, embedded: unknown): Verdict {
  if (typeof embedded !== "string") return judge(domain, embedded);
  const { value, violation } = parse(embedded);
  return violation ? pastLimit(domain, violation) : { ...judge(domain, value), quoted: embedded };
}

function judge(domain: Domain, stored: unknown): Verdict {
  if (stored === undefined) return { state: "unknown" };
  const claim = readStamp(domain.stamp, stored);
  const { version = -1, document } = claim;
  const read = { ...claim, stored };
  if (version > domain.current) {
    return { ...read, state: "too-new", failure: tooNew(domain, claim) };
  }
  if (document === undefined || version < domain.floor) return { ...read, state: "unknown" };
  if (version < domain.current) return { ...read, state: "outdated" };
  return { ...read, state: isValid(domain, document) ? "current" : "unknown" };
}

function isValid(domain: Domain, document: unknown): boolean {
  try {
    return domain.validate(document);
  } catch {
    return false; // A pattern overflowed the stack, so Python has to decide.
  }
}

function tooNew({ id, stamp, current }: Domain, { label }: Claim): Failure {
  const currentVersion = labelOf(stamp, current);
  const spell = (value: unknown) => [value].flat().join(".").slice(0, 40);
  const message = `${id}: version ${spell(label)} is newer than ${spell(currentVersion)}, the newest that this release knows`;
  return failure("too-new", message, { domain: id, claimedVersion: label, currentVersion });
}

function pastLimit({ id }: Domain, violation: Violation): Verdict {
  const fields = { domain: id, claimedVersion: null, errors: [violation] };
  const message = `${id}: invalid document ${describe(violation)}`;
  return { state: "unknown", failure: failure("invalid", message, fields) };
}
