// The shelf for copies in IndexedDB, which keeps them out of the small localStorage quota.
import type { Place } from "./backend.js";
import { idbStorage, isTimeout } from "./idb.js";
import { exclusively, hasRevision } from "./local/mutex.js";
import { succeeds } from "./web.js";

/** The revision is written only through IndexedDB, so it shows that IndexedDB has worked here. */
export const wasShelfUsed = hasRevision;

export function idbShelf(): Place {
  const table = idbStorage("originals");
  return {
    ...table,
    async setItem(name, text) {
      await table.setItem(name, text);
      if (!wasShelfUsed()) await succeeds(() => exclusively(() => true));
    },
    // Where IndexedDB has never worked, it holds nothing, and `clear` must not fail for ever.
    keys: (prefix) =>
      table.keys(prefix).catch((error) => {
        if (wasShelfUsed() || isTimeout(error)) throw error;
        return [];
      }),
  };
}
