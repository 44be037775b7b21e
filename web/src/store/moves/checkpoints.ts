// What each new key has received from its old keys. A checkpoint is a note, unless there is no
// room for one, or it holds a text. It is then on the first shelf, and stays there.
import type { Backend, Place } from "../../storage/backend.js";
import { attempt, RESERVED, succeeds } from "../../storage/web.js";
import type { Route } from "./routes.js";

/** In the place of a fingerprint: whatever an earlier move has yet to put under that old key. */
export const ANY_TEXT = "*";

export interface Checkpoint {
  /** The fingerprints of the old keys' texts. */
  from: string[];
  /** The fingerprint of what the move made of them for this key. */
  result?: string;
  /** That text itself, while it has no room under its key, and the sign-in that it belongs to. */
  parked?: { text: string; signIn: number };
  /** The user has deleted this draft, so its old keys go as soon as no other draft needs them. */
  isDeleted?: boolean;
}

/** Whether an old key holds a text that has not been moved. One that is gone is no news. */
export function isBehind(checkpoint: Checkpoint | undefined, prints: string[]): boolean {
  return prints.some(
    (print, index) => print && ![print, ANY_TEXT].includes(checkpoint?.from[index] ?? ""),
  );
}

export function createCheckpoints({ scope, notes, shelves, mayHoldCopies }: Backend) {
  const shelf = shelves[0] as Place;
  // The two prefixes differ because some storages have one place for notes and copies.
  const [noted, shelved] = [`${RESERVED}moved:${scope}:`, `${RESERVED}moved-aside:${scope}:`];
  const nameOf = ({ move }: Route, key: string) => `${move.id}:${key}`;

  async function readShelf(name: string): Promise<string | null> {
    try {
      return await shelf.getItem(shelved + name);
    } catch (error) {
      // Where IndexedDB has never worked, it holds nothing.
      if (mayHoldCopies()) throw error;
      return null;
    }
  }

  async function keysIn(place: Place, prefix: string): Promise<string[]> {
    const names = (await place.keys(prefix)).filter((name) => name.startsWith(prefix));
    return names.map((name) => name.slice(name.indexOf(":", prefix.length) + 1));
  }

  return {
    keys: async () => [...(await keysIn(notes, noted)), ...(await keysIn(shelf, shelved))],

    async read(route: Route, key: string): Promise<Checkpoint | undefined> {
      const name = nameOf(route, key);
      const text = (await notes.getItem(noted + name)) ?? (await readShelf(name));
      return attempt(() => JSON.parse(text ?? ""));
    },

    async write(route: Route, key: string, checkpoint: Checkpoint): Promise<void> {
      const [name, text] = [nameOf(route, key), JSON.stringify(checkpoint)];
      const needsShelf = checkpoint.parked || (await readShelf(name));
      if (!needsShelf && (await succeeds(() => notes.setItem(noted + name, text)))) return;
      await shelf.setItem(shelved + name, text);
      await notes.removeItem(noted + name);
    },

    async remove(route: Route, key: string): Promise<void> {
      const name = nameOf(route, key);
      if (await readShelf(name)) await shelf.removeItem(shelved + name);
      await notes.removeItem(noted + name);
    },
  };
}
