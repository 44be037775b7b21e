// The marks of deletions: how they are stored, and which ones this page has heard of.
import { attempt, fingerprint, openChannel, RESERVED, type WebStorage } from "../../storage/web.js";

export interface Mark {
  id: string;
  number: number;
  scope: string;
  /** The fingerprint of the options of the store that was cleared. */
  store?: string;
  /** The tab that is clearing. */
  tab?: string;
  /** A store's `keys`, if that is a RegExp. */
  pattern?: [source: string, flags: string];
  /** The store's domain, if its `keys` is a function, which no other tab can call. */
  domain?: string;
  /** The fingerprints of the keys, for a `discard` or where there is no pattern. */
  prints?: string[];
  /** In the app's own storage: the fingerprints of the drafts, each with its key. */
  drafts?: string[];
}

const CLEARED = `${RESERVED}cleared`;
const DISCARDED = `${RESERVED}discarded`;
/** Older marks are dropped past this many characters, unless their work is unfinished. */
const MOST_CHARACTERS = 16_000;

/** Every mark that this page has heard of, because the app may empty localStorage after `clear`. */
export const heard = { marks: new Map<string, Mark>(), latest: 0 };
export const listeners = new Set<(mark: Mark) => void>();
const lastRead = new Map<string, { list: string; marks: Mark[] }>();
let channel: BroadcastChannel | undefined;

export function isDiscard(mark: Mark): boolean {
  return !mark.pattern && !mark.domain;
}

export function learn(mark: Mark): void {
  const known = heard.marks.get(mark.id);
  // A mark without a pattern comes again once its tab has listed the keys.
  if (known && (known.prints?.length ?? 0) >= (mark.prints?.length ?? 0)) return;
  heard.marks.set(mark.id, mark);
  heard.latest = Math.max(heard.latest, mark.number);
  for (const listener of listeners) listener(mark);
}

export function listenToOtherTabs(): void {
  if (channel) return;
  // Some servers that render pages have no BroadcastChannel, and no other tabs either.
  channel = attempt(() => openChannel(CLEARED));
  if (!channel) return;
  channel.onmessage = ({ data }) => learn(data);
  globalThis.addEventListener?.("storage", ({ key, newValue }) => {
    if (key === CLEARED || key === DISCARDED) marksIn(newValue).forEach(learn);
  });
}

/** The stored marks, and the text that they were read from. */
export function readMarks(place: WebStorage): { list: string; marks: Mark[] } {
  const list = `${place.getItem(CLEARED) ?? ""} ${place.getItem(DISCARDED) ?? ""}`;
  let known = lastRead.get(place.name);
  if (known?.list !== list) {
    known = { list, marks: marksIn(list) };
    lastRead.set(place.name, known);
    known.marks.forEach(learn);
  }
  return known;
}

/** Says whether there was room. */
export function storeMark(place: WebStorage, mark: Mark, isUnfinished: (old: Mark) => unknown) {
  const name = isDiscard(mark) ? DISCARDED : CLEARED;
  const word = toWord(mark);
  const isRepeated = (old: Mark) =>
    mark.pattern &&
    old.number < mark.number &&
    `${[old.scope, old.pattern]}` === `${[mark.scope, mark.pattern]}`;
  let room = MOST_CHARACTERS - word.length;
  const staying = [word];
  for (const other of words(place.getItem(name)).reverse()) {
    const old = toMark(other);
    if (old?.id === mark.id) continue;
    room -= other.length;
    const isSpare = room < 0 || (old && isRepeated(old));
    if (!isSpare || (old && isUnfinished(old))) staying.unshift(other);
  }
  try {
    place.setItem(name, staying.join(" "));
    return true;
  } catch (error) {
    // The tabs that are open must hear of it even if localStorage is full.
    const isFull = (error as Error | null)?.name === "QuotaExceededError";
    if (isFull && place.name === "localStorage") channel?.postMessage(mark);
    return false;
  }
}

/** After a sign-out, not even the fingerprints of the discarded keys stay behind. */
export function dropDiscards(place: WebStorage, isUnfinished: (old: Mark) => unknown): void {
  const marks = readMarks(place).marks.filter(isDiscard);
  if (!marks.some(isUnfinished)) place.removeItem(DISCARDED);
}

/** Whether a tab with Portside 0.1 has cleared a store, or discarded the key, since `before`. */
export function hasBareMark(key: string, before: string, now: string): boolean {
  const isForKey = (word: string) => !word.includes(":") || word.startsWith(`${fingerprint(key)}:`);
  return words(now).some((word) => !toMark(word) && isForKey(word) && !before.includes(word));
}

// Each mark is one word, `SUBJECT:JSON`. The subject of a discard is the key's fingerprint, which
// is all that Portside 0.1 reads. Its own words have a random text in place of the JSON.
function words(list: string | null): string[] {
  return list?.match(/\S+/g) ?? [];
}

function marksIn(list: string | null): Mark[] {
  return words(list).flatMap((word) => toMark(word) ?? []);
}

function toMark(word: string): Mark | undefined {
  const start = word.indexOf(":{");
  return start < 0 ? undefined : attempt(() => JSON.parse(word.slice(start + 1)));
}

function toWord(mark: Mark): string {
  const escaped = (space: string) => `\\u${space.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return `${isDiscard(mark) ? mark.prints : ""}:${JSON.stringify(mark).replace(/\s/g, escaped)}`;
}
