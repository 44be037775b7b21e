// localStorage: compare-and-swap across tabs, with a journal for saves that have not landed yet.
import type { Backend, Conflict, Save, Writer } from "./backend.js";
import { idbStorage } from "./idb.js";
import * as journal from "./journal.js";
import { exclusively } from "./mutex.js";
import { announce, isAlive, thisTab } from "./tabs.js";
import { attempt, fingerprint, RESERVED, webStorage } from "./web.js";

/** Changes with each `discard` and `clear`, which tells them from a draft's own `remove`. */
const DELETION = `${RESERVED}deletion`;

export function localBackend(): Backend {
  const storage = webStorage("localStorage");
  return {
    storage,
    shelves: [idbStorage("originals"), storage],
    notes: storage,
    writer,
    subscribe(listener) {
      const relay = (event: StorageEvent) =>
        event.storageArea === localStorage && listener(event.key);
      addEventListener("storage", relay);
      return () => removeEventListener("storage", relay);
    },
    journal: {
      replay,
      conflicts,
      keys: () => journal.entries().map(({ key }) => key),
      forget(isKey) {
        for (const entry of journal.entries()) if (isKey(entry.key)) journal.drop(entry);
        markDeletion(); // Again, in case there was no room before.
      },
      markDeletion,
    },
  };
}

function markDeletion(): void {
  attempt(() => localStorage.setItem(DELETION, `${Math.random()}`));
}

function writer(key: string): Writer {
  announce();
  const read = (name: string) => attempt(() => localStorage.getItem(name));
  const deletion = read(DELETION);
  // The mark first, since every save asks and the draft may be megabytes.
  const isDeleted = () => read(DELETION) !== deletion && !read(key);
  const underway = new Set<{ next: string | null; entry?: journal.Entry; print?: string }>();

  function record(entry: journal.Entry, text: string, { stored, keep }: Save): void {
    // Or a save on the way out of a sign-out would be offered to the next user.
    if (stored && isDeleted()) return;
    const bases = [fingerprint(stored)];
    const older: journal.Entry[] = [];
    for (const write of underway) {
      write.print ??= fingerprint(write.next);
      bases.push(write.print);
      if (write.entry) older.push(write.entry);
    }
    const content = {
      text,
      savedAt: Date.now(),
      bases,
      supersedes: older.map(({ id }) => id),
      keep,
    };
    const written = journal.write(entry, content);
    // The latest save holds the earlier ones' edits, so it may take their room.
    older.forEach(journal.drop);
    if (!written) journal.write(entry, content);
  }

  return (next, save) => {
    const entry = save && journal.newEntry(key);
    if (entry && next !== null) record(entry, next, save);
    const write = { next, entry };
    underway.add(write);
    const end = (wrote: boolean) => {
      underway.delete(write);
      if (entry) settle(entry, wrote, isDeleted);
      return wrote;
    };
    return {
      commit: (expected) => commit(key, next, (found) => found === expected, entry).then(end),
      abandon: () => underway.has(write) && attempt(() => end(false)),
    };
  };
}

function settle(entry: journal.Entry, wrote: boolean, isDeleted: () => boolean): void {
  // With no entry of its own, a rejected save replaces nothing.
  if (!wrote && !journal.read(entry)) return;
  for (const other of journal.entries(entry.key)) {
    if (other.tab === thisTab && other.state === "lost") journal.drop(other);
  }
  // A rejected save is offered on a later visit, unless the user had the draft deleted.
  if (wrote || isDeleted()) journal.drop(entry);
  else journal.markLost(entry);
}

function commit(
  key: string,
  next: string | null,
  accepts: (found: string | null) => boolean,
  entry?: journal.Entry,
  supersedes: string[] = [],
): Promise<boolean> {
  return exclusively((applied) => {
    // Its own tab and one that replays it may both come here, and it must be written once.
    if (entry && applied.includes(entry.id)) return true;
    if (!accepts(localStorage.getItem(key))) return false;
    if (next === null) localStorage.removeItem(key);
    else put(key, next, entry);
    if (entry) applied.push(...supersedes, entry.id);
    return true;
  });
}

function put(key: string, text: string, entry?: journal.Entry): void {
  try {
    localStorage.setItem(key, text);
  } catch (error) {
    if (!entry) throw error;
    journal.drop(entry); // The save's own second copy may be what fills the storage.
    localStorage.setItem(key, text);
  }
}

async function replay(key: string, keep: (text: string) => Promise<boolean>): Promise<void> {
  const pending = journal
    .entries(key)
    .filter(({ state, tab }) => state === "save" && tab !== thisTab)
    .flatMap((entry) => {
      const content = journal.read(entry);
      return content ? [{ entry, ...content }] : [];
    })
    .sort((left, right) => left.savedAt - right.savedAt);
  for (const { entry, text, savedAt, bases, supersedes, keep: mustKeep } of pending) {
    const replaced = localStorage.getItem(key);
    const safe = !mustKeep || replaced === null || (await keep(replaced));
    const accepts = (found: string | null) =>
      bases.includes(fingerprint(found)) &&
      (!mustKeep || (safe && found === replaced)) &&
      !!journal.read(entry); // It is gone if it was rejected or discarded meanwhile.
    if (await commit(key, text, accepts, entry, supersedes)) journal.drop(entry);
    else if (await isAlive(entry.tab, savedAt)) continue;
    else if (text === localStorage.getItem(key)) journal.drop(entry);
    else journal.markLost(entry);
  }
}

async function conflicts(key?: string): Promise<Conflict[]> {
  const found: Conflict[] = [];
  for (const entry of journal.entries(key)) {
    if (entry.state !== "lost") continue;
    const { text, savedAt = 0 } = journal.read(entry) ?? {};
    if (!text || (await isAlive(entry.tab, savedAt))) continue;
    found.push({ id: journal.nameOf(entry), key: entry.key, savedAt, text });
  }
  return found;
}
