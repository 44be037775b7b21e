// Places and values of a document, short and plain enough for someone who has never seen JSON.
import { get } from "../porting/pointers.js";
import { nameOf, unquoted } from "./differences.js";
import { shorten } from "./options.js";

const LENGTH = 80;
const LEAD_IN = 20;

/** People count a list's items from 1. Longer numbers are more likely ids, and stay as they are. */
export function place(path: string[]): string {
  const names = path.map((name) => (/^(0|[1-9]\d{0,5})$/.test(name) ? `#${+name + 1}` : name));
  return names.map((name) => shorten(name, LENGTH / 2)).join(" › ");
}

/** A part is known by the nearest list item around it that has a name, such as its module. */
export function placeOfPart(document: unknown, path: string[]): string {
  for (let end = path.length - 1; end > 0; end--) {
    if (!Array.isArray(get(document, path.slice(0, end - 1)))) continue;
    const name = nameOf(get(document, path.slice(0, end)), Number(path[end - 1]));
    if (name !== path[end - 1]) return place([name, ...path.slice(-1)]);
  }
  return place(path);
}

/** The start of a value. A long text starts just before it first differs from `other`. */
export function excerpt(value: unknown, other?: unknown): string {
  if (typeof value === "string") {
    let same = 0;
    while (typeof other === "string" && same < value.length && value[same] === other[same]) same++;
    const start = same > LENGTH - LEAD_IN ? same - LEAD_IN : 0;
    return `“${start ? "…" : ""}${shorten(value.slice(start), LENGTH)}”`;
  }
  let text = "";
  for (const leaf of leaves(value)) {
    text += text ? `, ${leaf}` : leaf;
    if (text.length > LENGTH) break;
  }
  return shorten(text, LENGTH);
}

function* leaves(given: unknown, label = ""): Generator<string> {
  const value = unquoted(given);
  if (Array.isArray(value)) {
    for (const item of value) yield* leaves(item);
  } else if (typeof value === "object" && value) {
    for (const [name, child] of Object.entries(value)) yield* leaves(child, `${name}: `);
  } else if (value !== null) {
    yield label + shorten(String(value), LENGTH);
  }
}
