// Where two JSON values differ. Differences are found on demand, so a caller can stop at the first few.
import { type Holder, isObject } from "../porting/pointers.js";
import { attempt } from "../storage/web.js";

export interface Difference {
  path: string[];
  /** Each is undefined if that side has nothing here. */
  copy: unknown;
  draft: unknown;
}

/** Gives undefined if the text is not JSON. */
export function parsed(text: string | null): unknown {
  return attempt(() => JSON.parse(text?.replace(/^\ufeff/, "") ?? ""));
}

/** Parts, and some apps' whole state, are stored as JSON inside a string. */
export function unquoted(value: unknown): unknown {
  return typeof value === "string" && /^[[{]/.test(value) ? (parsed(value) ?? value) : value;
}

export function* differences(
  inCopy: unknown,
  inDraft: unknown,
  path: string[] = [],
): Generator<Difference> {
  if (inCopy === inDraft) return;
  const [copy, draft] = onEqualFooting(unquoted(inCopy), unquoted(inDraft));
  if (Array.isArray(copy) && Array.isArray(draft)) {
    yield* listDifferences(copy, draft, path);
  } else if (isObject(copy) && isObject(draft)) {
    const own = (holder: Holder, name: string) =>
      Object.hasOwn(holder, name) ? holder[name] : undefined;
    for (const name of new Set([...Object.keys(copy), ...Object.keys(draft)])) {
      yield* differences(own(copy, name), own(draft, name), [...path, name]);
    }
  } else if (copy !== draft) {
    yield { path, copy, draft };
  }
}

/** Items are matched by id or by content, so that one insertion does not change all that follow. */
function* listDifferences(copy: unknown[], draft: unknown[], path: string[]) {
  const unmatched = new Map<string, number[]>();
  for (let index = draft.length - 1; index >= 0; index--) {
    const identity = identityOf(draft[index]);
    if (!unmatched.get(identity)?.push(index)) unmatched.set(identity, [index]);
  }
  const matches = copy.map((item) => unmatched.get(identityOf(item))?.pop());
  const taken = new Set(matches);
  let next = 0;
  let isReordered = false;
  for (const [index, item] of copy.entries()) {
    let match = matches[index];
    isReordered ||= match !== undefined && match < next - 1;
    // An item with no id was probably edited, if the draft has an unmatched one in its place.
    const isEdit = next < draft.length && !taken.has(next) && !hasId(item) && !hasId(draft[next]);
    if (match === undefined && isEdit) match = next;
    taken.add(match);
    if (match !== undefined) next = match + 1;
    const other = draft[match ?? -1];
    // Most items are equal, and this finds that out much sooner than walking them does.
    if (JSON.stringify(item) === JSON.stringify(other)) continue;
    yield* differences(item, other, [...path, nameOf(item, index)]);
  }
  for (const [index, item] of draft.entries()) {
    if (!taken.has(index)) yield* differences(undefined, item, [...path, nameOf(item, index)]);
  }
  if (isReordered) yield { path, copy, draft };
}

/** An upgrade puts a bare part in an envelope. Only what is inside can then be compared. */
function onEqualFooting(copy: unknown, draft: unknown): unknown[] {
  const isEnvelope = (value: unknown): value is Holder =>
    isObject(value) && ["format", "version", "data"].every((name) => name in value);
  if (isEnvelope(copy) === isEnvelope(draft)) return [copy, draft];
  return [copy, draft].map((value) => (isEnvelope(value) ? value.data : value));
}

/** People know an item by its name sooner than by its number. */
function nameOf(item: unknown, index: number): string {
  const name = isObject(item) && (item.title ?? item.name ?? item.label);
  return typeof name === "string" && name.trim() ? `“${name}”` : `${index}`;
}

function hasId(item: unknown): item is { id: unknown } {
  return isObject(item) && "id" in item;
}

function identityOf(item: unknown): string {
  return JSON.stringify(hasId(item) ? { id: item.id } : item);
}
