// A save is first written here, synchronously, so that it survives a tab that closes at once.
// A closing tab can be ended between any two calls, so each change to an entry is one `setItem`.
import { thisTab } from "./tabs.js";
import { attempt, RESERVED } from "./web.js";

export interface Entry {
  /** Its key in localStorage. */
  name: string;
  tab: string;
  key: string;
}

export interface Content {
  /** Unique to one save. */
  id: string;
  /** 1 once it is a conflict copy. A digit, so that changing it needs no room. */
  lost: 0 | 1;
  text: string;
  savedAt: number;
  /** Fingerprints of the texts that this save may replace. */
  bases: string[];
  /** The earlier saves that this one includes. */
  supersedes: string[];
  /** Whether the replaced text must first be kept as an original. */
  keep: boolean;
}

const PREFIX = `${RESERVED}save:`;
const NAME = /* @__PURE__ */ new RegExp(`^${PREFIX}(\\w*)\\.\\d+:(.*)`, "s");
let saves = 0;

export function newId(): string {
  return `${thisTab}.${++saves}`;
}

export function nameOf(id: string, key: string): string {
  return `${PREFIX}${id}:${key}`;
}

export function entries(key?: string): Entry[] {
  return Object.keys(localStorage).flatMap((name) => {
    const [found, tab, of] = NAME.exec(name) ?? [];
    return found && (key ?? of) === of ? [{ name, tab, key: of } as Entry] : [];
  });
}

/** The entries that can be read, with what they hold. */
export function contents(key?: string): (Entry & Content)[] {
  return entries(key).flatMap((entry) => {
    const content = read(entry.name);
    return content ? [{ ...content, ...entry }] : [];
  });
}

export function write(name: string, { text, ...header }: Content): boolean {
  return !!attempt(() => [localStorage.setItem(name, `${JSON.stringify(header)}\n${text}`)]);
}

export function read(name: string): Content | undefined {
  const value = localStorage.getItem(name) ?? "";
  const end = value.indexOf("\n");
  return attempt(() => ({ ...JSON.parse(value.slice(0, end)), text: value.slice(end + 1) }));
}

export function drop(name: string): void {
  attempt(() => localStorage.removeItem(name));
}

/** A conflict copy that belongs to no tab, so that every tab offers it. Gives its name. */
export function setAside(key: string, text: string, savedAt: number): string | undefined {
  const id = `.${savedAt}`;
  const name = nameOf(id, key);
  const content: Content = { id, lost: 1, text, savedAt, bases: [], supersedes: [], keep: false };
  if (write(name, content)) return name;
}

/** From now on it is only offered to the user, and never applied. */
export function markLost(name: string): void {
  const content = read(name);
  if (content) write(name, { ...content, lost: 1 });
}
