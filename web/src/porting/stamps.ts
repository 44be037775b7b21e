// The page's half of py_src/portside/stamps.py. One case file holds the two to the same answers.
import type { Label } from "../errors.js";
import { get, isObject, split, withValue } from "./pointers.js";

type Row = (number | string)[];

export type Stamp =
  { format: string } | { pointers: string[]; missing: number | null; labels: Row[] | null };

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
  const found = stamp.pointers.map((pointer) => get(stored, split(pointer)));
  if (found.every((value) => value === undefined)) {
    return { version: stamp.missing ?? undefined, document: stored };
  }
  const { labels } = stamp;
  if (!labels) return numbered(found[0], stored);
  const index = labels.findIndex((row) => row.every((value, place) => value === found[place]));
  const unknown = isAbove(found, labels.at(-1) as Row) ? labels.length : undefined;
  return { version: index < 0 ? unknown : index, label: asLabel(found), document: stored };
}

/** The value to store. `previous` is what it replaces, whose envelope may hold more. */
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
  const row = version === stamp.missing ? [] : (stamp.labels?.[version] ?? [version]);
  return stamp.pointers.map(split).reduce((stamped, path, place) => {
    const differs = get(stamped, path) !== row[place];
    return differs && hasRoom(stamped, path) ? withValue(stamped, path, row[place]) : stamped;
  }, document);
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

/** Values compare only if they have one shape: two numbers, or strings such as v1.9 and v1.10. */
function isAbove(found: unknown[], last: Row): boolean {
  const shape = (value: unknown) =>
    typeof value === "string" ? `"${value.replace(/\d+/g, "0")}` : typeof value;
  const numbers = (value: unknown) =>
    typeof value === "string" ? (value.match(/\d+/g) ?? []).map(Number) : [value as number];
  for (const [place, known] of last.entries()) {
    if (shape(found[place]) !== shape(known)) return false;
    const limits = numbers(known);
    for (const [index, number] of numbers(found[place]).entries()) {
      if (number !== limits[index]) return number > (limits[index] as number);
    }
  }
  return false;
}
