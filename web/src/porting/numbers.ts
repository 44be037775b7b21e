// A number that the app did not change keeps its value, although the app only saw it rounded.
import {
  isRounded,
  mark,
  mayBeRounded,
  numeralOf,
  parseMarked,
  stringifyMarked,
} from "./numerals.js";
import { get, type Holder, join } from "./pointers.js";

export interface Restored {
  text: string;
  /** The pointers of the numbers that stay rounded, because it is unclear which each one was. */
  rounded: string[];
}

/** A number this long is not there by coincidence, so it can be recognised wherever it moves. */
const isDistinctive = (value: number) => Math.abs(value) >= 2 ** 53 || `${value}`.length > 15;

/** Gives a function that is called with each new text, and mends it from the text before. */
export function createNumberKeeper(opened?: string): (text: string) => Restored {
  let previous = opened;
  /** Every numeral that has been seen for each rounded value, so that an undo finds it too. */
  const numerals = new Map<number, Set<string>>();

  return (text) => {
    // JavaScript's own texts have nothing to lose, so most drafts are looked at only once.
    if (!previous || (!numerals.size && (text === previous || !mayBeRounded(previous)))) {
      previous = undefined;
      return { text, rounded: [] };
    }
    const unplaced = new Set<string>();
    const before = parseMarked(previous, (numeral) => {
      const value = Number(numeral);
      if (!isRounded(numeral)) return false;
      numerals.set(value, (numerals.get(value) ?? new Set()).add(numeral));
      return !!unplaced.add(numeral);
    });
    // The same value may also be there exactly, and is then one of the candidates.
    JSON.stringify(before, (_, value) => {
      numerals.get(value)?.add(`${value}`);
      return value;
    });

    const unsure: [path: string[], value: number][] = [];
    function mend(value: unknown, old: unknown, path: string[], isInPlace: () => boolean): unknown {
      if (typeof value === "object" && value) {
        const holder = value as Holder;
        const keptOrder = once(() => isInPlace() && hasKeptOrder(value, old));
        for (const key of Object.keys(holder)) {
          holder[key] = mend(holder[key], get(old, [key]), [...path, key], keptOrder);
        }
        return holder;
      }
      const candidates = typeof value === "number" && numerals.get(value);
      if (!candidates) return value;
      const numeral =
        candidates.size === 1 && isDistinctive(value)
          ? [...candidates][0]
          : asNumber(old) === value && isInPlace() && (numeralOf(old) ?? `${value}`);
      if (!numeral) unsure.push([path, value]);
      else unplaced.delete(numeral);
      return numeral ? mark(numeral) : value;
    }

    previous = stringifyMarked(mend(JSON.parse(text), before, [], () => true));
    // A short value such as 0 is the app's own, unless a numeral that rounds to it has vanished.
    const isLost = (value: number) =>
      isDistinctive(value) || [...(numerals.get(value) ?? [])].some((one) => unplaced.has(one));
    const rounded = unsure.filter(([, value]) => isLost(value)).map(([path]) => join(path));
    return { text: previous, rounded };
  };
}

/** Whether each item of an array is still the same item: one was edited, or some were appended. */
function hasKeptOrder(now: object, before: unknown): boolean {
  if (!Array.isArray(now) || !Array.isArray(before)) return true;
  const spell = (item: unknown) => JSON.stringify(item, (_, value) => asNumber(value));
  const edited = before.filter((item, index) => spell(item) !== spell(now[index])).length;
  return now.length === before.length ? edited <= 1 : edited === 0;
}

function asNumber(value: unknown): unknown {
  const numeral = numeralOf(value);
  return numeral ? Number(numeral) : value;
}

function once(compute: () => boolean): () => boolean {
  let result: boolean | undefined;
  return () => {
    result ??= compute();
    return result;
  };
}
