// Keeps the state of one Redux store in step with its draft.
import { FLUSH, PAUSE, PERSIST, type PersistConfig, PURGE, persistReducer } from "redux-persist";
import { get, type Holder } from "../porting/pointers.js";
import type { Draft, Store } from "../types.js";
import type { Surroundings } from "./follow.js";
import { createPersistence } from "./persistence.js";

export type Reducer<S, A> = (state: S | undefined, action: A) => S;

export type ReduxOptions<S> = Pick<
  PersistConfig<S>,
  "key" | "keyPrefix" | "whitelist" | "blacklist" | "transforms" | "stateReconciler" | "debug"
>;

/** What `persistStore` dispatches. */
export interface Action {
  type: string;
  key?: string;
  register?(key: string): void;
  rehydrate?(key: string, payload?: unknown, error?: unknown): void;
  result?(done: Promise<unknown>): void;
}

/** redux-persist only reconciles here. It never reads or writes, so no setting of its can lose data. */
const NO_STORAGE = {
  storage: { getItem: async () => null, setItem: async () => {}, removeItem: async () => {} },
  getStoredState: () => new Promise<never>(() => {}),
  timeout: 0,
  whitelist: [],
};

export function connect<T, D>(
  options: ReduxOptions<Holder>,
  reducer: Reducer<Holder, Action>,
  storeFor: (name: string) => Store<T, D>,
  onProgress: Surroundings<T, D>["onProgress"],
) {
  const { key, keyPrefix = "persist:", whitelist, blacklist, transforms = [] } = options;
  const { stateReconciler, debug } = options;
  const name = keyPrefix + key;
  const inner = persistReducer({ key, stateReconciler, debug, ...NO_STORAGE }, reducer);
  const isPersisted = (slice: string) =>
    slice !== "_persist" &&
    (!whitelist || whitelist.includes(slice)) &&
    !blacklist?.includes(slice);

  let state: Holder = {};
  let persistor: Action | undefined;
  let isPaused = false;
  let isSaveDue = false;
  /** The slices that go back to their defaults as the REHYDRATE that is under way begins. */
  let resetting: string[] = [];

  /** Transforms make new objects each time, which would make every slice look changed. */
  const lastRead = new WeakMap<Holder, Holder>();

  function read(): Holder {
    if (!lastRead.has(state)) lastRead.set(state, transformed());
    return lastRead.get(state) as Holder;
  }

  function transformed(): Holder {
    const slices = Object.keys(state).filter(isPersisted);
    const stored = (slice: string) =>
      transforms.reduce((value, step) => step.in(value, slice, state), state[slice]);
    return Object.fromEntries(slices.map((slice) => [slice, stored(slice)]));
  }

  function write(stored: Holder | undefined): void {
    const shown = read();
    const revived = (slice: string) =>
      transforms.reduceRight((value, step) => step.out(value, slice, stored), stored?.[slice]);
    const slices = Object.keys(stored ?? {}).filter((slice) => stored?.[slice] !== undefined);
    const payload = Object.fromEntries(slices.map((slice) => [slice, revived(slice)]));
    // A reconciler that merges would bring back what another tab has deleted from a slice.
    const changed = Object.keys(shown).filter((slice) => stored?.[slice] !== shown[slice]);
    rehydrate(isRehydrated() ? changed : [], stored && { ...payload, _persist: state._persist });
  }

  const isRehydrated = () => !!get(state, ["_persist", "rehydrated"]);

  function rehydrate(reset: string[], payload?: unknown, error?: unknown): void {
    // The persistor counts its reducers off as they rehydrate, and expects each to do so once.
    if (isRehydrated()) persistor?.register?.(key);
    // A slice with a `_persist` of its own belongs to another persisted reducer.
    resetting = reset.filter((slice) => slice !== "_persist" && !get(state, [slice, "_persist"]));
    persistor?.rehydrate?.(key, payload, error);
  }

  async function reopen(given?: Draft<T, D>): Promise<void> {
    if (persistor) await persistence.open(storeFor(name), name, given);
  }

  const persistence = createPersistence<Holder, T, D>({
    onProgress,
    reopen,
    read,
    write,
    reset: () => rehydrate(Object.keys(state)),
    isPaused: () => isPaused,
    toSaved: (slices) => [{ ...slices, _persist: { rehydrated: true } } as never],
    fromDocument(document) {
      const { _persist, ...slices } = document as Holder;
      return slices;
    },
  });
  // PersistGate waits for this, also where there is no document to show.
  persistence.status.subscribe(({ draft }) => {
    if (draft && !isRehydrated()) {
      rehydrate([], undefined, "error" in draft ? draft.error : undefined);
    }
  });

  /** A reducer must not start other work, so that waits until the dispatch has ended. */
  function saveSoon(): void {
    if (isSaveDue) return;
    isSaveDue = true;
    queueMicrotask(() => {
      isSaveDue = false;
      persistence.save();
    });
  }

  function withDefaults(given: Holder | undefined): Holder | undefined {
    if (!resetting.length) return given;
    const defaults = reducer(undefined, { type: "portside/DEFAULTS" });
    const slices = resetting.splice(0).map((slice) => [slice, defaults[slice]]);
    return { ...given, ...Object.fromEntries(slices) };
  }

  function reduce(given: Holder | undefined, action: Action): Holder {
    const later = (work: () => unknown) => Promise.resolve().then(work);
    if (action.type === PERSIST) {
      isPaused = false;
      saveSoon();
    }
    if (action.type === PAUSE) isPaused = true;
    if (action.type === FLUSH) action.result?.(later(persistence.save));
    if (action.type === PURGE)
      action.result?.(later(() => persistence.remove(storeFor(name), name)));
    // Once redux-persist has seen a PURGE, it ignores every REHYDRATE, and this tab could not follow.
    if (action.type === PURGE && given) {
      const { _persist, ...slices } = given;
      state = { ...reducer(slices, action), _persist };
      return state;
    }
    const next: Holder = inner(withDefaults(given) as never, action);
    if (next._persist && next !== state) {
      state = next;
      saveSoon();
    }
    if (action.type === PERSIST && !persistor) {
      persistor = action;
      reopen();
    }
    return next;
  }

  return { reduce, status: persistence.status, stop: () => persistence.setListening(false) };
}
