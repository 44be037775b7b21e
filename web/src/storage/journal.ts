// A save is first written here, synchronously, so that it survives a tab that closes at once.
import { thisTab } from "./tabs.js";
import { attempt, RESERVED } from "./web.js";

/** The two states are spelled equally long, so that changing one to the other needs no room. */
type State = "save" | "lost";

export interface Entry {
  state: State;
  tab: string;
  /** Unique to one save. */
  id: string;
  key: string;
}

export interface Content {
  text: string;
  savedAt: number;
  /** Fingerprints of the texts that this save may replace. */
  bases: string[];
  /** The earlier saves that this one includes. */
  supersedes: string[];
  /** Whether the replaced text must first be kept as an original. */
  keep: boolean;
}

const NAME = /* @__PURE__ */ new RegExp(`^${RESERVED}(save|lost):((\\w*)\\.\\d+):(.*)`, "s");
let saves = 0;

export function nameOf({ state, id, key }: Entry): string {
  return `${RESERVED}${state}:${id}:${key}`;
}

export function newEntry(key: string): Entry {
  return { state: "save", tab: thisTab, id: `${thisTab}.${++saves}`, key };
}

export function entries(key?: string): Entry[] {
  return Object.keys(localStorage).flatMap((name) => {
    const [, state, id, tab, of] = NAME.exec(name) ?? [];
    return state && (key ?? of) === of ? [{ state, id, tab, key: of } as Entry] : [];
  });
}

export function write(entry: Entry, { text, ...header }: Content): boolean {
  const value = `${JSON.stringify(header)}\n${text}`;
  return !!attempt(() => [localStorage.setItem(nameOf(entry), value)]);
}

export function read(entry: Entry): Content | undefined {
  const value = localStorage.getItem(nameOf(entry)) ?? "";
  const end = value.indexOf("\n");
  return attempt(() => ({ ...JSON.parse(value.slice(0, end)), text: value.slice(end + 1) }));
}

export function drop(entry: Entry): void {
  attempt(() => localStorage.removeItem(nameOf(entry)));
}

/** A conflict copy that belongs to no tab, so that every tab offers it. Gives its name. */
export function setAside(key: string, text: string, savedAt: number): string | undefined {
  const entry: Entry = { state: "lost", tab: "", id: `.${savedAt}`, key };
  if (write(entry, { text, savedAt, bases: [], supersedes: [], keep: false })) return nameOf(entry);
}

/** From now on it is only offered to the user, and never applied. */
export function markLost(entry: Entry): void {
  const content = read(entry);
  drop(entry);
  if (content) write({ ...entry, state: "lost" }, content);
}
