// Changing only the stamp of a stored text, for steps that are `unchanged` and so need no Python.
import type { Domain, Verdict } from "./domain.js";
import { isRespelled, parseMarked, stringifyMarked } from "./numerals.js";
import { get, type Holder, split, withValue } from "./pointers.js";
import { readStamp, type Stamp, writeStamp } from "./stamps.js";

type Change = (stored: unknown) => unknown;

export function needsOnlyStamp(domain: Domain, { state, version = 0 }: Verdict): boolean {
  return state === "outdated" && version >= domain.unchangedFrom;
}

/** The text with the current stamp. `from` is how it is stamped now, if a newer release did that. */
export function restamp(domain: Domain, text: string, at: string, from?: Stamp): string {
  return changeText(text, at, stampAsCurrent(domain, from));
}

/** The text with the current stamps on some parts, each given by its pointer in the document. */
export function restampParts(
  parent: Domain,
  text: string,
  at: string,
  parts: [pointer: string, domain: Domain][],
): string {
  return changeText(text, at, (stored) => {
    const { document } = readStamp(parent.stamp, stored);
    for (const [pointer, domain] of parts) {
      const path = split(pointer);
      const [holder, name] = [get(document, path.slice(0, -1)) as Holder, path.at(-1) as string];
      holder[name] = changeEmbedded(holder[name], stampAsCurrent(domain));
    }
    return stored;
  });
}

function stampAsCurrent({ stamp, current }: Domain, from = stamp): Change {
  return (stored) => {
    const { document } = readStamp(from, stored);
    // The old stamp is known to be one, so it goes first, even if this release has no such label.
    const bare = "pointers" in from ? from.pointers.map(split).reduce(blank, document) : document;
    return writeStamp(stamp, current, bare, stored);
  };
}

/** This leaves the field in its place, so that the new stamp keeps the order of the fields. */
function blank(document: unknown, path: string[]): unknown {
  return get(document, path) === undefined ? document : withValue(document, path, undefined);
}

function changeText(text: string, at: string, change: Change): string {
  const [root, path] = [parseMarked(text, isRespelled), split(at)];
  const changed = at
    ? withValue(root, path, changeEmbedded(get(root, path), change))
    : change(root);
  return stringifyMarked(changed);
}

/** An embedded document stays what it was: an object, or a JSON string. */
function changeEmbedded(embedded: unknown, change: Change): unknown {
  return typeof embedded === "string" ? changeText(embedded, "", change) : change(embedded);
}
