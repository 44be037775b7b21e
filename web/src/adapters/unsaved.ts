// What becomes of edits to a zustand store that storage does not have yet, when the store hydrates.
import { isObject } from "../porting/pointers.js";

const same = (left: unknown, right: unknown) => JSON.stringify(left) === JSON.stringify(right);

/**
 * `stored` with the fields in which `edited` differs from `base`. Undefined if `stored` has
 * changed one of them too: an edit of the default list must not replace the user's list.
 */
export function withEdits(stored: unknown, base: unknown, edited: unknown): unknown {
  if (same(edited, base) || same(edited, stored)) return stored;
  if (!isObject(stored) || !isObject(base) || !isObject(edited)) return;
  const fields = Object.keys({ ...base, ...edited }).filter(
    (field) => !same(edited[field], base[field]) && !same(edited[field], stored[field]),
  );
  if (fields.some((field) => !same(stored[field], base[field]))) return;
  return { ...stored, ...Object.fromEntries(fields.map((field) => [field, edited[field]])) };
}
