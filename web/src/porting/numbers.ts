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

/** Whether a number with this value is certain to be the one that was in its place before. */
type IsInPlace = (number: number) => boolean;

/** A number this long is not there by coincidence, so it can be recognised wherever it moves. */
const isDistinctive = (value: number) => Math.abs(value) >= 2 ** 53 || `${value}`.length > 15;

/** Gives a function that is called with each new text, and mends it from the text before. */
export function createNumberKeeper(opened?: string): (text: string) => Restored {
  let previous = opened;
  /** Every numeral that has been seen for each rounded value, so that an undo finds it too. */
  const numerals = new Map<number, Set<string>>();
  /** The numerals that are no longer in the text, and whose loss has not been reported. */
  const unplaced = new Set<string>();

  return (text) => {
    // JavaScript's own texts have nothing to lose, so most drafts are looked at only once.
    if (!previous || (!numerals.size && (text === previous || !mayBeRounded(previous)))) {
      previous = undefined;
      return { text, rounded: [] };
    }
    // A short value such as 0 may come back as the app's own, so only long ones are remembered.
    for (const numeral of unplaced) if (!isDistinctive(Number(numeral))) unplaced.delete(numeral);
    const before = parseMarked(previous, (numeral) => {
      const value = Number(numeral);
      if (!isRounded(numeral)) return false;
      numerals.set(value, (numerals.get(value) ?? new Set()).add(numeral));
      return !!unplaced.add(numeral);
    });
    if (!numerals.size) {
      previous = undefined;
      return { text, rounded: [] };
    }
    // The same value may also be there exactly, and is then one of the candidates.
    JSON.stringify(before, (_, value) => {
      numerals.get(value)?.add(`${value}`);
      return value;
    });

    const unsure: [path: string[], value: number][] = [];
    function mend(value: unknown, old: unknown, path: string[], isInPlace: IsInPlace): unknown {
      if (typeof value === "object" && value) {
        const holder = value as Holder;
        let check: IsInPlace | undefined;
        const keptOrder: IsInPlace = (number) => {
          check ??= orderCheck(value, old);
          return isInPlace(number) && check(number);
        };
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
          : asNumber(old) === value && isInPlace(value) && (numeralOf(old) ?? `${value}`);
      if (!numeral) unsure.push([path, value]);
      else unplaced.delete(numeral);
      return numeral ? mark(numeral) : value;
    }

    previous = stringifyMarked(mend(JSON.parse(text), before, [], () => true));
    const candidatesOf = (value: number) => [...(numerals.get(value) ?? [])];
    const lost = unsure.filter(([, value]) => candidatesOf(value).some((one) => unplaced.has(one)));
    for (const [, value] of lost) for (const one of candidatesOf(value)) unplaced.delete(one);
    return { text: previous, rounded: lost.map(([path]) => join(path)) };
  };
}

/** Says for one array or object whether its children cannot have changed places. */
function orderCheck(now: object, before: unknown): IsInPlace {
  const spell = (item: unknown) => JSON.stringify(item, (_, value) => asNumber(value));
  const edited = Object.entries(before ?? {}).filter(
    ([key, old]) => spell(old) !== spell(get(now, [key])),
  );
  if (Array.isArray(now) && Array.isArray(before)) {
    // Either one item was edited, or some were appended.
    const isSame = edited.length <= (now.length === before.length ? 1 : 0);
    return () => isSame;
  }
  // Two fields that both held the value, and have both changed, may have been swapped.
  const holders = new Map<unknown, Set<string>>();
  for (const [key, old] of edited) {
    JSON.stringify(old, (_, value) => {
      const number = asNumber(value);
      if (typeof number === "number") {
        holders.set(number, (holders.get(number) ?? new Set()).add(key));
      }
      return value;
    });
  }
  return (number) => (holders.get(number)?.size ?? 0) <= 1;
}

function asNumber(value: unknown): unknown {
  const numeral = numeralOf(value);
  return numeral ? Number(numeral) : value;
}
