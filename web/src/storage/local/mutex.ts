// Each browser process reads its own cached copy of localStorage, so a lock alone lets a tab
// compare against a stale text. The last revision is therefore recorded in IndexedDB, whose
// transaction is also the lock, and a tab writes only once its localStorage shows that revision.
import { isTimeout, transact } from "../idb.js";
import { attempt, RESERVED } from "../web.js";

const REVISION = `${RESERVED}revision`;
const CLEARED_AFTER_MILLISECONDS = 1500;
const CLEARED_AFTER_TRIES = 20;
const REMEMBERED_SAVES = 128;

interface Ledger {
  /** A count with a random tail, since a tab that was killed mid-write may have used the count. */
  revision: string;
  /** The ids of the last saves that were written. */
  applied: string[];
}

/** The work says whether it wrote, and may add to `applied`. */
type Work = (applied: string[]) => boolean;

const countOf = (revision: string) => Number(revision.split(":")[0]) || 0;

/** Every revision has one width, so that raising it needs no room in a full storage. */
function revisionAfter(seen: string, recorded: string, hint: boolean): string {
  const count = `${Math.max(countOf(seen), countOf(recorded)) + 1}`.padStart(12, "0");
  return `${count}:${Number(hint)}${Math.random().toFixed(8).slice(1)}`;
}

/** One digit of the revision, which can be set even when the storage has no room left at all. */
export const hint = {
  isSet: () => !!attempt(() => localStorage.getItem(REVISION)?.includes(":1")),
  set: (value: boolean) => exclusively(() => true, value),
};

export function hasRevision(): boolean {
  return !!attempt(() => localStorage.getItem(REVISION));
}

export async function exclusively(work: Work, newHint?: boolean): Promise<boolean> {
  let outcome: (() => boolean) | undefined;
  let stuck = { at: "", since: 0, tries: 0 };

  function isCaughtUp(seen: string, revision: string): boolean {
    const at = `${seen}/${revision}`;
    if (stuck.at !== at) stuck = { at, since: performance.now(), tries: 0 };
    const waited = performance.now() - stuck.since;
    // If this tab's view of localStorage makes no progress, then localStorage was cleared.
    const cleared = ++stuck.tries > CLEARED_AFTER_TRIES && waited > CLEARED_AFTER_MILLISECONDS;
    return seen === revision || countOf(seen) > countOf(revision) || cleared;
  }

  function turn(ledger: Ledger | undefined, store: IDBObjectStore): void {
    const { revision = "", applied = [] } = ledger ?? {};
    let seen: string;
    try {
      seen = localStorage.getItem(REVISION) ?? "";
      if (!isCaughtUp(seen, revision)) return;
      const wrote = work(applied);
      outcome = () => wrote;
      if (!wrote && seen === revision) return;
    } catch (error) {
      outcome = () => {
        throw error;
      };
      return;
    }
    const next = revisionAfter(seen, revision, newHint ?? hint.isSet());
    const raised = attempt(() => [localStorage.setItem(REVISION, next)]);
    const record = { revision: raised ? next : seen, applied: applied.slice(-REMEMBERED_SAVES) };
    store.put(record, REVISION);
  }

  try {
    // There is no timer between the tries, because background tabs stretch timers to a minute.
    while (!outcome) await transact("revision", "readwrite", (store) => store.get(REVISION), turn);
  } catch (error) {
    if (!outcome && isTimeout(error)) throw error;
  }
  // Without IndexedDB, a plain compare-then-write is the best there is.
  return outcome ? outcome() : work([]);
}
