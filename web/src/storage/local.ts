// localStorage: compare-and-swap across tabs, with a journal for saves that have not landed yet.
import type { Backend, Conflict, Save, Writer } from "./backend.js";
import { markDeletion, watchDeletion } from "./deletions.js";
import { idbStorage } from "./idb.js";
import * as journal from "./journal.js";
import { exclusively } from "./mutex.js";
import { announce, isAlive, thisTab } from "./tabs.js";
import { attempt, fingerprint, webStorage } from "./web.js";

/** A save, and the journal entry that holds it, if one does. */
interface Journalled {
  id?: string;
  name?: string;
  supersedes?: string[];
}

interface Underway extends Journalled {
  next: string | null;
  print?: string;
}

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
        for (const { name, key } of journal.entries()) if (isKey(key)) journal.drop(name);
      },
      markDeletion,
    },
  };
}

function writer(key: string): Writer {
  announce();
  const isDeleted = watchDeletion(key);
  const underway = new Set<Underway>();

  /** Gives the name of the entry, if there was room. */
  function record(id: string, text: string, { stored, keep }: Save): string | undefined {
    // Or a save on the way out of a sign-out would be offered to the next user.
    if (stored && isDeleted()) return;
    const bases = [fingerprint(stored)];
    const supersedes: string[] = [];
    const places = [journal.nameOf(id, key)];
    for (const write of underway) {
      write.print ??= fingerprint(write.next);
      bases.push(write.print);
      if (write.id) supersedes.push(write.id);
      // This save holds the earlier ones' edits, so in a full storage it may take their place.
      if (write.name) places.push(write.name);
    }
    const content = { id, lost: 0 as const, text, savedAt: Date.now(), bases, supersedes, keep };
    const name = places.find((place) => journal.write(place, content));
    for (const write of name ? underway : []) {
      if (write.name && write.name !== name) journal.drop(write.name);
      write.name = undefined;
    }
    return name;
  }

  function settle({ name }: Journalled, wrote: boolean): void {
    // With no entry of its own, a rejected save replaces nothing.
    if (!wrote && !(name && journal.read(name))) return;
    for (const other of journal.contents(key)) {
      if (other.tab === thisTab && other.lost && other.name !== name) journal.drop(other.name);
    }
    if (!name) return;
    // A rejected save is offered on a later visit, unless the user had the draft deleted.
    if (wrote || isDeleted()) journal.drop(name);
    else journal.markLost(name);
  }

  return (next, save) => {
    const write: Underway = { next };
    if (save && next !== null) {
      write.id = journal.newId();
      write.name = record(write.id, next, save);
    }
    underway.add(write);
    const end = (wrote: boolean) => {
      underway.delete(write);
      if (write.id) settle(write, wrote);
      return wrote;
    };
    return {
      commit: (expected) => commit(key, next, (found) => found === expected, write).then(end),
      abandon: () => underway.has(write) && attempt(() => end(false)),
    };
  };
}

function commit(
  key: string,
  next: string | null,
  accepts: (found: string | null) => boolean,
  save: Journalled,
): Promise<boolean> {
  return exclusively((applied) => {
    const { id, name, supersedes = [] } = save;
    // Its own tab and one that replays it may both come here, and it must be written once.
    if (id && applied.includes(id)) return true;
    if (!accepts(localStorage.getItem(key))) return false;
    if (next === null) localStorage.removeItem(key);
    else put(key, next, name);
    if (id) applied.push(...supersedes, id);
    return true;
  });
}

function put(key: string, text: string, entry?: string): void {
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
    .contents(key)
    .filter(({ lost, tab }) => !lost && tab !== thisTab)
    .sort((left, right) => left.savedAt - right.savedAt);
  for (const save of pending) {
    const { name, text } = save;
    // Meanwhile it may be rejected or discarded, or a later save may take its place.
    const isPending = () => {
      const now = journal.read(name);
      return now?.id === save.id && !now.lost;
    };
    const replaced = localStorage.getItem(key);
    const safe = !save.keep || replaced === null || (await keep(replaced));
    const accepts = (found: string | null) =>
      save.bases.includes(fingerprint(found)) &&
      (!save.keep || (safe && found === replaced)) &&
      isPending();
    let landed = await commit(key, text, accepts, save);
    if (!landed && (await isAlive(save.tab, save.savedAt))) continue;
    // Its tab may have been killed just after writing, before other tabs were told to wait for it.
    landed ||= await commit(key, text, (found) => found === text, save);
    if (!isPending()) continue;
    if (landed) journal.drop(name);
    else journal.markLost(name);
  }
}

async function conflicts(key?: string): Promise<Conflict[]> {
  const found: Conflict[] = [];
  for (const { lost, tab, name, key: of, savedAt, text } of journal.contents(key)) {
    if (lost && !(await isAlive(tab, savedAt))) found.push({ id: name, key: of, savedAt, text });
  }
  return found;
}
