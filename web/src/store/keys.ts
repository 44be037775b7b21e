// Which keys belong to a store.
import { isReserved } from "../storage/web.js";
import type { StoreOptions } from "../types.js";

const COPY_SUFFIX = /(~copy-[\w-]+)+$/;

/** The key of a copy that is opened as a separate draft. Opening it again finds the same one. */
export function separateKey({ key, print }: { key: string; print: string }): string {
  return `${key}~copy-${print}`;
}

/** A separate draft belongs to the same store as the draft that it is a copy of. */
export function draftKeyOf(key: string): string {
  return key.replace(COPY_SUFFIX, "");
}

export function matcher(keys: StoreOptions["keys"]): (key: string) => boolean {
  return (key) => {
    if (isReserved(key)) return false;
    const base = draftKeyOf(key);
    // This uses `search`, because `test` remembers its place in a global pattern.
    return typeof keys === "function" ? keys(base) : !keys || base.search(keys) >= 0;
  };
}
