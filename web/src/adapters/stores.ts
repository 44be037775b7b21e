// The store behind an adapter that is given one key.
import type { Store, StoreOptions } from "../types.js";

/** A name gets the same store each time, since the notice keeps its state by store. */
export function storesByName<T, D, Id extends string>(
  createStore: (options: StoreOptions<Id>) => Store<T, D>,
  options: StoreOptions<Id>,
): (name: string) => Store<T, D> {
  const stores = new Map<string, Store<T, D>>();
  return (name) => {
    if (!stores.has(name)) stores.set(name, createStore({ ...options, keys: exactly(name) }));
    return stores.get(name) as Store<T, D>;
  };
}

/** Other tabs can read a pattern, but not a function, so they know exactly what `clear` meant. */
function exactly(name: string): RegExp {
  return new RegExp(`^${name.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&")}$`);
}
