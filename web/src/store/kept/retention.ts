// When a kept copy may go. The only copy of an edit or of a lost value never does by itself.
import { separateKey } from "../keys.js";
import { kindOf, type Label } from "./labels.js";

export const MAX_AGE = 30 * 24 * 3600 * 1000;
export const MAX_CHARACTERS = 64 * 2 ** 20;

interface Shelved extends Label {
  /** The lower it is, the safer is the place where the copy is. */
  rank: number;
}

/** The copies for which another has the same text, and says no less about what it holds. */
export function duplicates<T extends Shelved>(copies: T[]): T[] {
  // Every tab sorts in the same way, so that two tabs never each delete the one the other keeps.
  const best = [...copies].sort(
    (left, right) =>
      left.rank - right.rank ||
      right.losses.length - left.losses.length ||
      right.savedAt - left.savedAt ||
      ((left.tab ?? left.result ?? "") < (right.tab ?? right.result ?? "") ? -1 : 1),
  );
  const staying = new Map<string, T[]>();
  return best.filter((copy) => {
    const twins = staying.get(identityOf(copy)) ?? [];
    if (twins.some((twin) => copy.losses.every((loss) => twin.losses.includes(loss)))) return true;
    staying.set(identityOf(copy), [...twins, copy]);
    return false;
  });
}

/** Copies with one identity are shown as one. */
export function identityOf(copy: Label): string {
  return `${kindOf(copy)} ${copy.print} ${copy.key}`;
}

/** The originals that hold nothing unique or whose draft is gone, and are too old or too many. */
export function expired<T extends Label>(
  copies: T[],
  hasDraft: (key: string) => boolean,
  now: number,
): T[] {
  const held = new Set<string>();
  const spare = copies
    .filter((copy) => kindOf(copy) === "original")
    .sort((left, right) => left.savedAt - right.savedAt || (left.print < right.print ? -1 : 1))
    .filter((copy) => {
      const before = held.size;
      for (const loss of copy.losses) held.add(`${loss} ${copy.key}`);
      // An original that is open as a separate draft is what leads the user back to that draft.
      return (held.size === before || !hasDraft(copy.key)) && !hasDraft(separateKey(copy));
    });
  let total = 0;
  return spare.reverse().filter(({ savedAt, size }) => {
    if (now - savedAt >= MAX_AGE) return true;
    total += size;
    return total > MAX_CHARACTERS;
  });
}
