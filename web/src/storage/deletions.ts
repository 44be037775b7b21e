// Marks that tell `discard` and `clear` from a draft's own `remove`. A save that comes too late
// leaves a conflict copy after a `remove`, and none after the user had the draft deleted.
import { attempt, fingerprint, RESERVED } from "./web.js";

const CLEARED = `${RESERVED}cleared`;
const DISCARDED = `${RESERVED}discarded`;
const REMEMBERED_DISCARDS = 100;

const read = (name: string) => attempt(() => localStorage.getItem(name)) ?? "";
const discards = () => read(DISCARDED).match(/\S+/g) ?? [];
const isFor = (key: string, mark: string) => mark.startsWith(`${fingerprint(key)}:`);

/** With no key, for a `clear`. */
export function markDeletion(key?: string): void {
  const random = Math.random().toString(36).slice(2);
  attempt(() => {
    if (key === undefined) {
      localStorage.setItem(CLEARED, random);
      return localStorage.removeItem(DISCARDED);
    }
    const others = discards().filter((mark) => !isFor(key, mark));
    const marks = [...others, `${fingerprint(key)}:${random}`];
    localStorage.setItem(DISCARDED, marks.slice(-REMEMBERED_DISCARDS).join(" "));
  });
}

/** Gives a function that says whether the draft has been deleted since now. */
export function watchDeletion(key: string): () => boolean {
  const [cleared, known] = [read(CLEARED), read(DISCARDED)];
  const isNew = (mark: string) => isFor(key, mark) && !known.includes(mark);
  // The marks first, since every save asks and the draft may be megabytes.
  return () => (read(CLEARED) !== cleared || discards().some(isNew)) && !read(key);
}
