// The app's own storage. It may encrypt or be remote, so a draft's copies and notes stay inside it.
import type { DraftStorage } from "../types.js";
import type { Place } from "./backend.js";
import { inTurn, untilSwapped } from "./turns.js";
import { RESERVED } from "./web.js";

const INDEX = `${RESERVED}index`;
const NEVER_WRITTEN = `${RESERVED}nothing`;

/** The app's object as plain functions, whose `getItem` gives a string or null. */
export function ownStorage(own: DraftStorage): DraftStorage {
  return {
    name: own.name,
    async getItem(key) {
      const text: unknown = (await own.getItem(key)) ?? null;
      if (text === null || typeof text === "string") return text;
      throw new TypeError(`The storage's getItem must give a string, but gave ${typeof text} data`);
    },
    setItem: (key, text) => own.setItem(key, text),
    removeItem: (key) => own.removeItem(key),
    keys: own.keys?.bind(own),
    swap: own.swap?.bind(own),
  };
}

type Swap = (key: string, expected: string | null, next: string | null) => Promise<boolean>;

/** Our own keys in the app's storage. */
export function ownPlace(storage: DraftStorage, swap: Swap): Place {
  // A storage for a single text may ignore the key, and our notes would then replace the draft.
  const ignoresKeys = async () => (await storage.getItem(NEVER_WRITTEN)) !== null;
  /** Whether the storage's `keys` has ours too. If not, they are listed under `INDEX`. */
  let listsOurKeys: boolean | undefined;

  async function getItem(name: string): Promise<string | null> {
    const text = await storage.getItem(name);
    return text === null || (await ignoresKeys()) ? null : text;
  }

  const namesIn = (index: string | null): string[] => JSON.parse(index ?? "[]");

  function updateIndex(name: string, isPresent: boolean): Promise<void> {
    return inTurn(storage.name ?? "", INDEX, () =>
      untilSwapped(async () => {
        const index = await getItem(INDEX);
        const names = new Set(namesIn(index));
        if (names.has(name) === isPresent) return true;
        names[isPresent ? "add" : "delete"](name);
        return swap(INDEX, index, names.size ? JSON.stringify([...names]) : null);
      }),
    );
  }

  return {
    getItem,
    async setItem(name, text) {
      const refusal = new TypeError("The storage gives one text for every key");
      if (await ignoresKeys()) throw refusal;
      await storage.setItem(name, text);
      // While it was empty, such a storage looked like any other.
      if (await ignoresKeys()) {
        await storage.removeItem(name);
        throw refusal;
      }
      listsOurKeys ??= !!(await storage.keys?.())?.includes(name);
      if (!listsOurKeys) await updateIndex(name, true);
    },
    async removeItem(name) {
      if ((await getItem(name)) === null) return;
      await storage.removeItem(name);
      if (!listsOurKeys) await updateIndex(name, false);
    },
    async keys() {
      const listed = (await storage.keys?.()) ?? [];
      return [...new Set([...listed, ...namesIn(await getItem(INDEX))])];
    },
  };
}
