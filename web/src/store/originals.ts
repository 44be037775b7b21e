// The text from before a write-back, kept outside the small localStorage quota.
import type { Backend } from "../storage/backend.js";
import { fingerprint, RESERVED } from "../storage/web.js";
import type { DraftStorage } from "../types.js";

const PREFIX = `${RESERVED}original:`;
const MAX_AGE = 30 * 24 * 3600 * 1000;
const MAX_CHARACTERS = 64 * 2 ** 20;

/** All but the text is in the id, so that listing and pruning read no large value. */
type Label = [scope: string, key: string, print: string, size: number, savedAt: number];

export type Originals = ReturnType<typeof createOriginals>;

export function createOriginals({ storage, shelves }: Backend) {
  const scope = storage.name ?? "";

  /** What is within the bounds, newest first. The rest is deleted. */
  async function survey(shelf: DraftStorage) {
    const all = ((await shelf.keys?.()) ?? [])
      .filter((id) => id.startsWith(PREFIX))
      .map((id) => {
        const [of, key, print, size, savedAt] = JSON.parse(id.slice(PREFIX.length)) as Label;
        return { shelf, id, of, key, print, size, savedAt };
      })
      .sort((left, right) => right.savedAt - left.savedAt);
    const seen = new Set<string>();
    const kept = [];
    let total = 0;
    for (const original of all) {
      const { id, of, key, print, size, savedAt } = original;
      const identity = JSON.stringify([of, key, print]);
      const wanted = !seen.has(identity) && Date.now() - savedAt < MAX_AGE;
      seen.add(identity);
      if (wanted) total += size;
      if (!wanted || total > MAX_CHARACTERS) await shelf.removeItem(id);
      else if (of === scope) kept.push(original);
    }
    return kept;
  }

  async function list() {
    // A shelf that is busy may hold originals. One that is blocked holds nothing of ours.
    const orEmpty = (error?: Error) =>
      error?.name === "TimeoutError" ? Promise.reject(error) : [];
    return (await Promise.all(shelves.map((shelf) => survey(shelf).catch(orEmpty)))).flat();
  }

  const prune = () => list().catch(() => {});

  let pruning: ReturnType<typeof setTimeout>;

  return {
    list,
    prune,

    /** Says whether the text is safe now. */
    async keep(key: string, text: string, anywhere = false): Promise<boolean> {
      const label: Label = [scope, key, fingerprint(text), text.length, Date.now()];
      for (const shelf of anywhere ? shelves : shelves.slice(0, 1)) {
        try {
          await shelf.setItem(PREFIX + JSON.stringify(label), text);
        } catch {
          continue;
        }
        // Once for a whole burst of write-backs, and without making them wait.
        clearTimeout(pruning);
        pruning = setTimeout(prune, 200);
        return true;
      }
      return false;
    },

    async forget(matches: (key: string, id: string) => boolean): Promise<void> {
      for (const { shelf, id, key } of await list())
        if (matches(key, id)) await shelf.removeItem(id);
    },
  };
}
