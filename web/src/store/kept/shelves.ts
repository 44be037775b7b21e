// Where kept copies are: on the backend's shelves, or in this page until a shelf has room.
import type { Backend, Entry, Place } from "../../storage/backend.js";
import { isTimeout } from "../../storage/idb.js";
import { isFromFirstRelease, type Label, prefixOf, toLabel, toName } from "./labels.js";

export interface Kept extends Label {
  name: string;
  /** 0 on the first shelf, and the higher the less safe its place is. */
  rank: number;
  /** False while it would be lost with this page. */
  persisted: boolean;
  read(): Promise<string | null>;
  remove(): Promise<unknown>;
}

/** Conflict copies that are on no shelf yet. The journal may still hold their text. */
const inHand = new Map<string, { text: string; entry?: Entry }>();

export function hold(label: Label, text: string, entry?: Entry): void {
  inHand.set(toName(label), { text, entry });
}

/** The copies of one draft, or of the whole storage, and the error of any shelf that failed. */
export async function survey({ scope, shelves, former }: Backend, key?: string) {
  const prefix = prefixOf(scope, key);
  const all = [...shelves, ...(former?.shelves ?? [])];
  const errors: unknown[] = [];
  const labelled = (names: Iterable<string>, place: (name: string) => Omit<Kept, keyof Label>) =>
    [...names].flatMap((name): Kept | [] => {
      const label = name.startsWith(prefix) && toLabel(name);
      return label ? { ...label, ...place(name) } : [];
    });

  async function onShelf(shelf: Place, rank: number): Promise<Kept[]> {
    // The app's storage may be localStorage under another name, and a copy that showed on both
    // would be deleted as its own duplicate. Portside 0.1's are in the browser, and others inside.
    const isHere = (name: string) =>
      !former || (isFromFirstRelease(name) ? rank > 0 : shelf !== former.notes);
    try {
      return labelled((await shelf.keys(prefix)).filter(isHere), (name) => ({
        name,
        rank,
        persisted: true,
        read: async () => shelf.getItem(name),
        remove: async () => shelf.removeItem(name),
      }));
    } catch (error) {
      errors.push(error);
      return [];
    }
  }

  const shelved = (await Promise.all(all.map(onShelf))).flat();
  // Another tab drops a journal entry when it has shelved or discarded that copy.
  for (const [name, { entry }] of inHand) if (entry && !entry.exists()) inHand.delete(name);
  const held = labelled(inHand.keys(), (name) => {
    const { text, entry } = inHand.get(name) as { text: string; entry?: Entry };
    return {
      name,
      rank: all.length + (entry ? 0 : 1),
      persisted: !!entry,
      read: async () => text,
      async remove() {
        entry?.drop();
        inHand.delete(name);
      },
    };
  });
  return { copies: [...shelved, ...held], error: errors.find(isTimeout) ?? errors[0] };
}
