// Where two JSON values differ. Differences are found on demand, so a caller can stop at the first few.
import { type Holder, isObject } from "../porting/pointers.js";
import { attempt } from "../storage/web.js";

export interface Difference {
  path: string[];
  /** Each is undefined if that side has nothing here. */
  copy: unknown;
  draft: unknown;
}

/** This gives undefined if the text is not JSON. */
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
      const [ours, theirs] = [own(copy, name), own(draft, name)];
      // A list skips its equal items by itself.
      if (Array.isArray(ours) || !isEqual(ours, theirs)) {
        yield* differences(ours, theirs, [...path, name]);
      }
    }
  } else if (copy !== draft) {
    yield { path, copy, draft };
  }
}

/** Items are matched by id or by content, so that one insertion does not change all that follow. */
function* listDifferences(copy: unknown[], draft: unknown[], path: string[]) {
  // Most edits leave both ends of a list in place, and those need no search for their matches.
  const shorter = Math.min(copy.length, draft.length);
  let start = 0;
  for (; start < shorter; start++) {
    const [item, other] = [copy[start], draft[start]];
    if (isEqual(item, other)) continue;
    if (!hasId(item) || !hasId(other) || !isEqual(item.id, other.id)) break;
    yield* differences(item, other, [...path, nameOf(item, start)]);
  }
  let tail = 0;
  while (start + tail < shorter && isEqual(copy.at(-1 - tail), draft.at(-1 - tail))) tail++;
  const middle = (list: unknown[]) => list.slice(start, list.length - tail);
  const placeOf = (item: unknown, index: number) => [...path, nameOf(item, start + index)];
  const isReordered = yield* matchedDifferences(middle(copy), middle(draft), placeOf);
  if (isReordered) yield { path, copy, draft };
}

/** This looks for each item's match anywhere in the other list, and returns whether any moved. */
function* matchedDifferences(
  copy: unknown[],
  draft: unknown[],
  placeOf: (item: unknown, index: number) => string[],
): Generator<Difference, boolean> {
  const unmatched = new Map<unknown, number[]>();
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
    // An unmatched item in the same place is probably this one edited, unless their ids differ.
    const isEdit = next < draft.length && !taken.has(next) && !(hasId(item) && hasId(draft[next]));
    if (match === undefined && isEdit) match = next;
    taken.add(match);
    if (match !== undefined) next = match + 1;
    const other = match === undefined ? undefined : draft[match];
    if (!isEqual(item, other)) yield* differences(item, other, placeOf(item, index));
  }
  for (const [index, item] of draft.entries()) {
    if (!taken.has(index)) yield* differences(undefined, item, placeOf(item, index));
  }
  return isReordered;
}

/** Most values are equal, and this finds that out without building a path or a text for any. */
function isEqual(left: unknown, right: unknown): boolean {
  if (left === right) return true;
  if (Array.isArray(left) && Array.isArray(right)) {
    return left.length === right.length && left.every((item, at) => isEqual(item, right[at]));
  }
  if (!isObject(left) || !isObject(right)) return false;
  let count = 0;
  for (const name in left) {
    if (!Object.hasOwn(right, name) || !isEqual(left[name], right[name])) return false;
    count++;
  }
  return count === Object.keys(right).length;
}

/** An upgrade puts a bare part in an envelope. Only what is inside can then be compared. */
function onEqualFooting(copy: unknown, draft: unknown): unknown[] {
  const isEnvelope = (value: unknown): value is Holder =>
    isObject(value) && ["format", "version", "data"].every((name) => name in value);
  if (isEnvelope(copy) === isEnvelope(draft)) return [copy, draft];
  return [copy, draft].map((value) => (isEnvelope(value) ? value.data : value));
}

/** People know an item by its name sooner than by its number. */
export function nameOf(item: unknown, index: number): string {
  const name = isObject(item) && (item.title ?? item.name ?? item.label);
  return typeof name === "string" && name.trim() ? `“${name}”` : `${index}`;
}

function hasId(item: unknown): item is { id: unknown } {
  return isObject(item) && "id" in item;
}

function identityOf(item: unknown): unknown {
  if (!hasId(item)) return JSON.stringify(item);
  // No JSON text is a number or starts with #, so an id never matches another item's content.
  return typeof item.id === "number" ? item.id : `#${JSON.stringify(item.id)}`;
}
