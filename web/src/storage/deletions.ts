// Marks that tell `discard` and `clear` from a draft's own `remove`. A save that comes too late
// leaves a conflict copy after a `remove`, and none after the user had the draft deleted.
import { attempt, fingerprint, RESERVED } from "./web.js";

const CLEARED = `${RESERVED}cleared`;
const DISCARDED = `${RESERVED}discarded`;
const REMEMBERED_DISCARDS = 100;

const read = (name: string) => attempt(() => localStorage.getItem(name)) ?? "";
const split = (marks: string): string[] => marks.match(/\S+/g) ?? [];
const prefixOf = (key: string) => `${fingerprint(key)}:`;

/** With no key, for a `clear`. */
export function markDeletion(key?: string): void {
  const random = Math.random().toString(36).slice(2);
  attempt(() => {
    if (key === undefined) {
      localStorage.setItem(CLEARED, random);
      return localStorage.removeItem(DISCARDED);
    }
    const prefix = prefixOf(key);
    const others = split(read(DISCARDED)).filter((mark) => !mark.startsWith(prefix));
    const marks = [...others, prefix + random];
    localStorage.setItem(DISCARDED, marks.slice(-REMEMBERED_DISCARDS).join(" "));
  });
}

/** Gives a function that says whether the draft has been deleted since now. */
export function watchDeletion(key: string): () => boolean {
  const [cleared, known] = [read(CLEARED), read(DISCARDED)];
  function isDiscarded(): boolean {
    const now = read(DISCARDED);
    if (now === known) return false;
    const prefix = prefixOf(key);
    return split(now).some((mark) => mark.startsWith(prefix) && !known.includes(mark));
  }
  // The marks first, since every save asks and the draft may be megabytes.
  return () => (read(CLEARED) !== cleared || isDiscarded()) && !read(key);
}
