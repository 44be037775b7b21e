// The page's half of py_src/portside/stamps.py. One case file holds the two to the same answers.
import type { Label, Violation } from "../errors.js";
import { get, isObject, join, split, withValue } from "./pointers.js";

type Row = (number | string)[];

interface Field {
  pointers: string[];
  missing: number | null;
  labels: Row[] | null;
  /** For each version whose label is a range, the label that the range stays below. */
  below?: Record<number, Row>;
}

export type Stamp = { format: string } | Field;

export interface Claim {
  /** Undefined if the stamp is unknown or below the labels, which is for Python to explain. */
  version?: number;
  label?: Label;
  document: unknown;
}

export function readStamp(stamp: Stamp, stored: unknown): Claim {
  if ("format" in stamp) {
    if (get(stored, ["format"]) !== stamp.format) return { version: 0, document: stored };
    return numbered(get(stored, ["version"]), get(stored, ["data"]));
  }
  const found = find(stamp, stored);
  if (found.every((value) => value === undefined)) {
    return { version: stamp.missing ?? undefined, document: stored };
  }
  if (!stamp.labels) return numbered(found[0], stored);
  return {
    version: versionOf(stamp, stamp.labels, found),
    label: asLabel(found),
    document: stored,
  };
}

/** Why a document cannot be stamped as `version`, the current one, if it cannot. */
export function stampViolation(
  stamp: Stamp,
  version: number,
  document: unknown,
): Violation | undefined {
  if ("format" in stamp) return;
  const foreign = foreignPointer(stamp, document);
  if (foreign) {
    return {
      path: foreign,
      message: "holds a value that is not a version, which stamping would destroy",
    };
  }
  if ((readStamp(stamp, document).version ?? 0) > version) {
    return { path: stamp.pointers[0] as string, message: "is a newer release's version" };
  }
  const blocked = stamp.pointers.map(split).find((path) => !hasRoom(document, path));
  if (blocked && version !== stamp.missing) {
    return { path: join(blocked.slice(0, -1)), message: "must be an object, to hold the version" };
  }
}

/**
 * The value to store. `previous` is what it replaces, whose envelope may hold more. The app's own
 * data in the stamp's place is left as it is, and `stampViolation` names it.
 */
export function writeStamp(
  stamp: Stamp,
  version: number,
  document: unknown,
  previous: unknown,
): unknown {
  if ("format" in stamp) {
    const others = isObject(previous) && previous.format === stamp.format ? previous : {};
    return { ...others, format: stamp.format, version, data: document };
  }
  // A stamp in this version's range says the version already, and more exactly than its label.
  if (foreignPointer(stamp, document) || isInRange(stamp, version, find(stamp, document))) {
    return document;
  }
  const row = version === stamp.missing ? [] : (stamp.labels?.[version] ?? [version]);
  return stamp.pointers.map(split).reduce((stamped, path, place) => {
    const differs = get(stamped, path) !== row[place];
    return differs && hasRoom(stamped, path) ? withValue(stamped, path, row[place]) : stamped;
  }, document);
}

function find({ pointers }: Field, stored: unknown): unknown[] {
  return pointers.map((pointer) => get(stored, split(pointer)));
}

/** The first pointer whose value is not part of any stamp. A value may be absent. */
function foreignPointer(stamp: Field, document: unknown): string | undefined {
  if (readStamp(stamp, document).version !== undefined) return;
  let rows = stamp.labels ?? [];
  const place = find(stamp, document).findIndex((value, index) => {
    if (value === undefined) return false;
    rows = rows.filter((row) => row[index] === value);
    return rows.length === 0;
  });
  return stamp.pointers[place];
}

/** A stamp sits in an object, and never replaces data that is in its way. */
function hasRoom(value: unknown, path: string[]): boolean {
  const child = path.length > 1 ? get(value, path.slice(0, 1)) : undefined;
  return child === undefined ? isObject(value) : hasRoom(child, path.slice(1));
}

export function labelOf(stamp: Stamp, version: number): Label {
  const row = "labels" in stamp && stamp.labels?.[version];
  return row ? asLabel(row) : version;
}

function numbered(value: unknown, document: unknown): Claim {
  const version = Number.isInteger(value) && (value as number) >= 0 ? (value as number) : undefined;
  return { version, label: version, document };
}

function asLabel(row: unknown[]): Label {
  return (row.length > 1 ? row.map((value) => value ?? null) : row[0]) as Label;
}

/** A stamp above every label gets the first version that has none. */
function versionOf(stamp: Field, labels: Row[], found: unknown[]): number | undefined {
  const index = labels.findIndex(
    (row, version) =>
      row.every((value, place) => value === found[place]) || isInRange(stamp, version, found),
  );
  if (index >= 0) return index;
  const limit = stamp.below?.[labels.length - 1];
  const isNewer = limit
    ? compare(stamp, found, limit) >= 0
    : compare(stamp, found, labels.at(-1) as Row) > 0;
  return isNewer ? labels.length : undefined;
}

function isInRange(stamp: Field, version: number, found: unknown[]): boolean {
  const [first, limit] = [stamp.labels?.[version], stamp.below?.[version]];
  if (!first || !limit) return false;
  return (
    first.every((known, place) => !Number.isNaN(compare(stamp, [found[place]], [known]))) &&
    compare(stamp, found, first) >= 0 &&
    compare(stamp, found, limit) < 0
  );
}

/**
 * Below, at or above zero, by the first numbers that differ. It is NaN unless the values have one
 * shape: two numbers, or strings such as v1.9 and v1.10. Where labels are ranges, a pre-release
 * such as 4.0.0-beta.1 counts as its release.
 */
function compare({ below }: Field, found: unknown[], row: Row): number {
  const shape = (value: unknown) =>
    typeof value === "string" ? `"${value.replace(/\d+/g, "0")}` : typeof value;
  const numbers = (value: unknown) =>
    typeof value === "string" ? (value.match(/\d+/g) ?? []).map(Number) : [value as number];
  for (const [place, known] of row.entries()) {
    const [given, wanted] = [shape(found[place]), shape(known)];
    const hasSuffix = below && [..."-+"].some((mark) => given.startsWith(wanted + mark));
    if (given !== wanted && !hasSuffix) return Number.NaN;
    const own = numbers(found[place]);
    for (const [index, number] of numbers(known).entries()) {
      if (own[index] !== number) return (own[index] as number) - number;
    }
  }
  return 0;
}
