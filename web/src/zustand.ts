// The bundle's zustand.js.
import { type PersistOptions, persist } from "zustand/middleware";
import type { StateCreator, StoreApi, StoreMutatorIdentifier } from "zustand/vanilla";
import { createPersistence, type PersistedState } from "./adapters/persistence.js";
import { createStore, currentVersion, type Domains, onProgress } from "./index.js";
import type { StoreOptions } from "./types.js";

export type { PersistedState };

declare module "zustand/vanilla" {
  interface StoreMutators<S, A> {
    portside: S & { draft: Omit<StoreApi<A>, "setState"> };
  }
}

/** The domains whose schema describes what zustand stores: `{ state, version }`. */
type Id = {
  [D in keyof Domains]: Domains[D] extends { state: unknown } ? D : never;
}[keyof Domains];
type StateOf<D extends Id> = Domains[D] extends { state: infer State } ? State : never;
type Mutators = [StoreMutatorIdentifier, unknown][];

export type PersistDraftOptions<T, D extends Id> = Omit<StoreOptions<D>, "keys" | "at"> &
  Omit<PersistOptions<T, StateOf<D>>, "storage" | "version" | "migrate"> &
  (T extends StateOf<D> ? unknown : { partialize: unknown });

type PersistDraft = <T, D extends Id, Outer extends Mutators = [], Inner extends Mutators = []>(
  initializer: StateCreator<T, [...Outer, ["zustand/persist", unknown]], Inner>,
  options: PersistDraftOptions<T, D>,
) => StateCreator<
  T,
  Outer,
  [["zustand/persist", StateOf<D>], ["portside", PersistedState<Domains[D], Domains>], ...Inner]
>;

/** Other tabs can read a pattern, but not a function, so they know exactly what `clear` meant. */
function exactly(name: string): RegExp {
  return new RegExp(`^${name.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&")}$`);
}

function middleware(
  initializer: StateCreator<object, [["zustand/persist", unknown]]>,
  { domain, storage, ...own }: PersistDraftOptions<object, Id>,
): StateCreator<object> {
  return (set, get, api) => {
    const { status, options } = createPersistence(
      {
        storeFor: (name) => createStore({ domain, storage, keys: exactly(name) }),
        onProgress,
        rehydrate: () =>
          (api as typeof api & { persist: { rehydrate(): void } }).persist.rehydrate(),
        getState: get,
        getInitialState: () => api.getInitialState(),
      },
      own,
    );
    Object.assign(api, { draft: status });
    return persist(initializer, {
      skipHydration: !globalThis.document, // A server has no user's draft.
      ...own,
      // Last, so that a version or a migration left in the app has no say.
      ...options,
      version: currentVersion(domain),
      migrate: (ported) => ported,
    })(set, get, api);
  };
}

/** zustand's `persist`, with `storage`, `version` and `migrate` from a domain's porters. */
export const persistDraft = middleware as unknown as PersistDraft;
