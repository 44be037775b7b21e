// Comparing states. Everything here takes and gives plain JSON values.
import { get, isObject } from "../porting/pointers.js";

const same = (left: unknown, right: unknown) => JSON.stringify(left) === JSON.stringify(right);

/**
 * This says how to keep the edits that `mine` and `theirs` have each made to `base`. The answer is
 * "mine" to take that whole, or the top-level fields of mine to put into theirs. It is undefined if
 * both have changed the same field.
 */
export function join(base: unknown, mine: unknown, theirs: unknown): "mine" | string[] | undefined {
  if (same(mine, base) || same(mine, theirs)) return [];
  if (!isObject(base) || !isObject(mine) || !isObject(theirs)) {
    return same(theirs, base) ? "mine" : undefined;
  }
  const fields = Object.keys({ ...base, ...mine }).filter(
    (field) => !same(mine[field], base[field]) && !same(mine[field], theirs[field]),
  );
  // A field that is not stored shows as its default, so its absence is no edit of theirs.
  const crosses = (field: string) =>
    Object.hasOwn(theirs, field) && !same(theirs[field], base[field]);
  return fields.some(crosses) ? undefined : fields;
}

/**
 * Whether `mine` has every value that `theirs` changed, so that saving it undoes nothing. The
 * `version` that stamping added is no change.
 */
export function includesChanges(
  base: unknown,
  mine: unknown,
  theirs: unknown,
  version?: number,
): boolean {
  if (typeof mine !== "object" || typeof theirs !== "object" || !mine || !theirs) {
    const isStamp = theirs === version && mine === undefined && base === undefined;
    return isStamp || mine === theirs || same(base, theirs);
  }
  return Object.keys({ ...(typeof base === "object" ? base : {}), ...theirs }).every((key) =>
    includesChanges(get(base, [key]), get(mine, [key]), get(theirs, [key]), version),
  );
}
