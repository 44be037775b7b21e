// The one place where a draft in localStorage changes: a compare-and-swap across all tabs.
import * as journal from "./journal.js";
import { exclusively } from "./mutex.js";

/** A save, and the journal entry that holds it, if one does. */
export interface Journalled {
  id?: string;
  name?: string;
  supersedes?: string[];
}

/** Store what `next` gives (null removes) if `accepts` takes what is there. Says whether it did. */
export function commit(
  key: string,
  accepts: (found: string | null) => boolean,
  next: () => string | null,
  save: Journalled,
): Promise<boolean> {
  return exclusively((applied) => {
    const { id, name, supersedes = [] } = save;
    // The save's own tab and one that replays it may both come here, and it must be written once.
    if (id && applied.includes(id)) return true;
    if (!accepts(localStorage.getItem(key))) return false;
    const stored = next();
    if (stored === null) localStorage.removeItem(key);
    else put(key, stored, name);
    if (id) applied.push(...supersedes, id);
    return true;
  });
}

function put(key: string, stored: string, name?: string): void {
  try {
    localStorage.setItem(key, stored);
  } catch (error) {
    const entry = name && journal.read(name);
    if (!entry) throw error;
    journal.drop(name); // The save's own second copy may be what fills the storage.
    try {
      localStorage.setItem(key, stored);
    } catch (error) {
      journal.write(name, entry); // Until the edit is kept elsewhere, this is its only copy.
      throw error;
    }
  }
}
