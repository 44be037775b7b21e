// A save is first written here, synchronously, so that it survives a tab that closes at once.
// A closing tab can be ended between any two calls, so each change to an entry is one `setItem`.
import type { Entry, Losses } from "../backend.js";
import { thisTab } from "../tabs.js";
import { attempt } from "../web.js";

/** What an entry's name in localStorage says. */
export interface Address {
  name: string;
  tab: string;
  /** The order of one tab's saves. Their times cannot give it, because a clock may jump. */
  order: number;
  key: string;
  hasSpans: boolean;
}

export interface Content {
  /** This is unique to one save. */
  id: string;
  /** 1 once the save can no longer be applied. It is a digit, so that changing it needs no room. */
  lost: 0 | 1;
  savedAt: number;
  /** An entry from Portside 0.1 has none, and belongs to the sign-in at `savedAt`. */
  signIn?: number;
  /** The fingerprints of the texts that this save may replace. */
  bases: string[];
  /** The ids of the earlier saves that this one includes. */
  supersedes: string[];
  /** Whether the replaced text must first be kept as an original, and what only it holds. */
  keep: boolean;
  losses?: Losses;
  /** If the body is spans: the fingerprints of the text that they refer to, and of their result. */
  spans?: { base: string; result: string };
  /** The text or its spans, as the app's `encode` gives them. */
  body: string;
}

// Entries with spans are version 2, which a tab with Portside 0.1 ignores rather than misreads.
const NAME = /^portside:([12]):save:(\w*)\.(\d+):(.*)/s;
let saves = 0;

export function newId(): string {
  return `${thisTab}.${++saves}`;
}

export function nameOf(id: string, key: string, hasSpans: boolean): string {
  return `portside:${hasSpans ? 2 : 1}:save:${id}:${key}`;
}

export function addresses(key?: string): Address[] {
  return Object.keys(localStorage).flatMap((name) => {
    const [found, version, tab, order, of] = NAME.exec(name) ?? [];
    if (!found || (key ?? of) !== of) return [];
    return { name, tab, order: Number(order), key: of, hasSpans: version === "2" } as Address;
  });
}

/** Says whether there was room. */
export function write(name: string, { body, ...header }: Content): boolean {
  return !!attempt(() => [localStorage.setItem(name, `${JSON.stringify(header)}\n${body}`)]);
}

export function read(name: string): Content | undefined {
  return attempt(() => {
    const value = localStorage.getItem(name) ?? "";
    const end = value.indexOf("\n");
    return { ...JSON.parse(value.slice(0, end)), body: value.slice(end + 1) };
  });
}

export function signInOf({ signIn, savedAt }: Content): number {
  return signIn ?? savedAt;
}

export function drop(name: string): void {
  attempt(() => localStorage.removeItem(name));
}

/** One save's entry. A later save may take over its name, and is then not dropped in its place. */
export function entryOf(name: string, id: string): Entry {
  const exists = () => read(name)?.id === id;
  return { exists, drop: () => exists() && drop(name) };
}

/** From now on the save is only offered to the user, and never applied. */
export function markLost(name: string): void {
  const content = read(name);
  if (content) write(name, { ...content, lost: 1 });
}
