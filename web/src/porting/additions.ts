// Whether a document uses a field that an older release does not know. An open schema accepts
// such a field, but the older app may drop it with its next save.
import type { Holder } from "./pointers.js";

/**
 * One place in a document. A domain has a list of them, whose first is the top level, and they
 * refer to each other by their index in that list. `portside bundle` leaves out those that lead
 * to nothing new.
 */
export interface Addition {
  /** For each field: the version that added it (0 if it is not new), and the place inside it. */
  fields: Record<string, [version: number, inside?: number]>;
  /** The place inside any other field, and inside each item of an array. */
  others?: number;
}

export function usesAdditionAfter(
  version: number,
  additions: Addition[],
  value: unknown,
  index = 0,
): boolean {
  const place = additions[index];
  if (!place || typeof value !== "object" || !value) return false;
  return Object.entries(value as Holder).some(([name, item]) => {
    const field = Object.hasOwn(place.fields, name) ? place.fields[name] : undefined;
    const [added, inside = -1] = field ?? [0, place.others];
    return added > version || usesAdditionAfter(version, additions, item, inside);
  });
}
