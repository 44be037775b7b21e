// The app's own storage. It may encrypt or be remote, so a draft's copies and notes stay inside it.
import type { DraftStorage } from "../types.js";
import type { Place } from "./backend.js";
import { inTurn } from "./turns.js";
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

/** Our own keys in the app's storage. */
export function ownPlace(storage: DraftStorage): Place {
  // A storage for a single text may ignore the key, and our notes would then replace the draft.
  const ignoresKeys = async () => (await storage.getItem(NEVER_WRITTEN)) !== null;

  async function getItem(name: string): Promise<string | null> {
    const text = await storage.getItem(name);
    return text === null || (await ignoresKeys()) ? null : text;
  }

  return {
    getItem,
    async setItem(name, text) {
      if (await ignoresKeys()) throw new TypeError("The storage gives one text for every key");
      await storage.setItem(name, text);
    },
    removeItem: async (name) => (await getItem(name)) !== null && storage.removeItem(name),
    keys: () => storage.keys?.() ?? [],
  };
}

/** For a storage that cannot list its keys: the same place, with a list of what was put there. */
export function indexed(
  place: Place,
  swap: (key: string, expected: string | null, next: string | null) => Promise<boolean>,
): Place {
  const namesIn = (index: string | null): string[] => JSON.parse(index ?? "[]");

  function list(name: string, isPresent: boolean): Promise<void> {
    return inTurn(INDEX, async () => {
      for (let isDone = false; !isDone; ) {
        const index = await place.getItem(INDEX);
        const names = namesIn(index).filter((other) => other !== name);
        if (isPresent) names.push(name);
        isDone = await swap(INDEX, index, names.length ? JSON.stringify(names) : null);
      }
    });
  }

  return {
    getItem: place.getItem,
    async setItem(name, text) {
      await place.setItem(name, text);
      await list(name, true);
    },
    async removeItem(name) {
      await place.removeItem(name);
      await list(name, false);
    },
    keys: async () => namesIn(await place.getItem(INDEX)),
  };
}
