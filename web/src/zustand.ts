// The bundle's zustand.js.
import { type PersistOptions, persist } from "zustand/middleware";
import type { StateCreator, StoreMutatorIdentifier } from "zustand/vanilla";
import { createPersistence } from "./adapters/persistence.js";
import type { DraftState, Observable } from "./adapters/state.js";
import { storesByName } from "./adapters/stores.js";
import { createStore, currentVersion, type Domains, onProgress } from "./index.js";
import type { Holder } from "./porting/pointers.js";
import type { Draft, StoreOptions } from "./types.js";

export type PersistedState<T = { state: unknown }, D = Domains> = DraftState<T, D>;

declare module "zustand/vanilla" {
  interface StoreMutators<S, A> {
    portside: S & { draft: Observable<A> };
  }
}

/** The domains whose schema describes what zustand stores: `{ state, version }`. */
type Id = {
  [D in keyof Domains]: Domains[D] extends { state: unknown } ? D : never;
}[keyof Domains];
type StateOf<D extends Id> = Domains[D] extends { state: infer State } ? State : never;
type Mutators = [StoreMutatorIdentifier, unknown][];
type Kept<T, Persisted> = Omit<PersistOptions<T, Persisted>, "storage" | "version" | "migrate">;

export type PersistDraftOptions<T, D extends Id> = Omit<StoreOptions<D>, "keys" | "at"> &
  (
    | (Kept<T, StateOf<D>> & (T extends StateOf<D> ? unknown : { partialize: unknown }))
    // The schema describes the JSON, which says nothing of the values that a reviver makes.
    | (Kept<T, unknown> & Required<Pick<StoreOptions, "replacer" | "reviver">>)
  );

type PersistDraft = <T, D extends Id, Outer extends Mutators = [], Inner extends Mutators = []>(
  initializer: StateCreator<T, [...Outer, ["zustand/persist", unknown]], Inner>,
  options: PersistDraftOptions<T, D>,
) => StateCreator<
  T,
  Outer,
  [["zustand/persist", StateOf<D>], ["portside", PersistedState<Domains[D], Domains>], ...Inner]
>;

type Stored = { state: unknown };
type Persisting = {
  persist: { rehydrate(): unknown; getOptions(): PersistOptions<object, unknown> };
};

function middleware(
  initializer: StateCreator<object, [["zustand/persist", unknown]]>,
  options: PersistDraftOptions<object, Id>,
): StateCreator<object> {
  const { domain, storage, encode, decode, replacer, reviver, ...own } = options;
  const { merge = (stored, state) => ({ ...state, ...(stored as object) }) } = own;
  const forStore = { domain, storage, encode, decode, replacer, reviver };
  const storeFor = storesByName(createStore, forStore);

  return (set, get, api) => {
    const zustand = () => (api as typeof api & Persisting).persist;
    const current = () => get() ?? api.getInitialState();
    const persisted = (state: object) => zustand().getOptions().partialize?.(state);
    let openedName: string | undefined;
    let given: Draft<Stored, Domains> | undefined;

    const persistence = createPersistence<unknown, Stored, Domains>({
      onProgress,
      read: () => persisted(current()),
      write,
      reset: () => set(api.getInitialState(), true),
      toSaved: (state) => [{ state }],
      fromDocument: ({ state }) => state,
      reopen(draft) {
        given = draft;
        zustand().rehydrate();
      },
    });

    function write(stored: unknown): void {
      const defaults = api.getInitialState() as Holder;
      const next = { ...current() } as Holder;
      // A field that the draft no longer has goes back to its default, or it would be saved again.
      for (const key of Object.keys(persisted(next) ?? {})) {
        if (key in next && (stored as Holder)?.[key] === undefined) next[key] = defaults[key];
      }
      set(merge(stored ?? persisted(defaults), next), true);
    }

    async function getItem(name: string): Promise<null> {
      const draft = given;
      given = undefined;
      openedName = name;
      const result = await persistence.open(storeFor(name), name, draft).catch((error) => {
        console.error(error); // The app's `merge` threw, and zustand would not say so.
        throw error;
      });
      if ("error" in result) throw result.error;
      return null; // The state is in place already.
    }

    function setItem(name: string): unknown {
      // After `setOptions({ name })`, that draft must be opened before anything is written to it.
      if (openedName !== undefined && name !== openedName) return void zustand().rehydrate();
      return persistence.save();
    }

    async function removeItem(name: string): Promise<void> {
      const wasReady = persistence.status.getState().status === "ready" && name === openedName;
      await persistence.remove(storeFor(name), name).catch(console.error); // zustand drops the result.
      // zustand has given up any hydration that was under way.
      if (!wasReady) zustand().rehydrate();
    }

    Object.assign(api, { draft: persistence.status });
    return persist(initializer, {
      skipHydration: !globalThis.document, // A server has no user's draft.
      ...own,
      // These come last, so that a version or a migration left in the app has no say.
      storage: { getItem, setItem, removeItem },
      merge: (_, state) => state,
      version: currentVersion(domain),
    })(set, get, api);
  };
}

/** zustand's `persist`, with `storage`, `version` and `migrate` from a domain's porters. */
export const persistDraft = middleware as unknown as PersistDraft;
