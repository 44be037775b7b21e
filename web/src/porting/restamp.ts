// Changing only the stamp of a stored text, for steps that are `unchanged` and so need no Python.
import type { Label } from "../errors.js";
import { type Domain, inspect, type Layers, type Verdict } from "./domain.js";
import { isRespelled, parseMarked, stringifyMarked } from "./numerals.js";
import { get, type Holder, split, withValue } from "./pointers.js";
import { labelOf, readStamp, writeStamp } from "./stamps.js";

type Change = (stored: unknown) => unknown;

export function needsOnlyStamp(domain: Domain, { state, version = 0 }: Verdict): boolean {
  return state === "outdated" && version >= domain.unchangedFrom;
}

/**
 * The text with the current stamp, if it is then valid. `label` is the stamp that it has now, and
 * `from` says how to read that, if a newer release wrote it.
 */
export function restamp(
  domain: Domain,
  text: string,
  at: string,
  label: Label | undefined,
  from = domain.stamp,
): { text: string; layers: Layers } | undefined {
  function ifCurrent(candidate: string | undefined) {
    const layers = candidate && inspect(domain, candidate, at);
    return layers && layers.state === "current" ? { text: candidate, layers } : undefined;
  }
  return (
    ifCurrent(spliceStamp(domain, text, label)) ??
    ifCurrent(changeText(text, at, stampAsCurrent(domain, from)))
  );
}

/**
 * A guess that saves respelling a large text: the stamp is usually its first or last field. This
 * changes one value, so the result is current only if that value was the stamp.
 */
function spliceStamp({ stamp, current }: Domain, text: string, label?: Label): string | undefined {
  const name = "format" in stamp ? "version" : split(stamp.pointers[0] as string).at(-1);
  const spell = (value?: Label) => `${JSON.stringify(name)}:${JSON.stringify(value)}`;
  const old = spell(label);
  const [first, last] = [text.indexOf(old), text.lastIndexOf(old)];
  // Whatever starts with a byte order mark is respelled, which drops the mark.
  if (first < 0 || text[0] !== "{") return;
  const start = first < text.length - last - old.length ? first : last;
  return text.slice(0, start) + spell(labelOf(stamp, current)) + text.slice(start + old.length);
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
