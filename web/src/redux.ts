// The bundle's redux.js.
import { PERSIST, REHYDRATE } from "redux-persist";
import { type Action, connect, type Reducer, type ReduxOptions } from "./adapters/redux-store.js";
import { sliceEncoding } from "./adapters/slices.js";
import { createObservable, type DraftState, type Observable } from "./adapters/state.js";
import { storesByName } from "./adapters/stores.js";
import { createStore, type Domains, onProgress } from "./index.js";
import type { Holder } from "./porting/pointers.js";
import type { StoreOptions } from "./types.js";

type Id = keyof Domains & string;
type Persisted = { _persist: { version: number; rehydrated: boolean } };

export type PersistDraftOptions<S, D extends Id> = Omit<StoreOptions<D>, "keys" | "at"> &
  ReduxOptions<S>;

type PersistDraft = <S, A extends { type: string }, D extends Id>(
  options: PersistDraftOptions<NoInfer<S>, D>,
  reducer: Reducer<S, A>,
) => Reducer<S & Persisted, A> & { draft: Observable<DraftState<Domains[D], Domains>> };

/**
 * An app may make several Redux stores from one reducer, as StrictMode does with a `makeStore`.
 * Each gets a connection of its own. Otherwise a new store's defaults would be saved as an edit.
 */
function wrap(options: PersistDraftOptions<Holder, Id>, reducer: Reducer<Holder, Action>) {
  const { domain, storage, replacer, reviver } = options;
  const storeOptions = { domain, storage, replacer, reviver, ...sliceEncoding(options) };
  const storeFor = storesByName(createStore, storeOptions);
  /** A state's `_persist` object, or its persistor's `register`, says which store it belongs to. */
  const connections = new WeakMap<object, ReturnType<typeof newConnection>>();
  /** The connection of the store that the app used last. `draft` shows its status. */
  let inUse = newConnection();
  let hasStarted = false;
  const [draft, publish] = createObservable(inUse.status.getState());

  function newConnection() {
    const connection = connect(options, reducer, storeFor, onProgress);
    connection.status.subscribe(showStatus);
    return connection;
  }

  function showStatus(): void {
    if (draft.getState() !== inUse.status.getState()) publish(inUse.status.getState());
  }

  function reduce(state: Holder | undefined, action: Action): Holder {
    let connection = connections.get(state?._persist as object) ?? inUse;
    if (action.type === PERSIST && action.register && !state?._persist) {
      // The app has reset this store's whole state, so its earlier connection is no longer needed.
      connections.get(action.register)?.stop();
      // A server makes a store for each request, and must not keep them all.
      if (hasStarted && !globalThis.document) inUse.stop();
      if (hasStarted) connection = newConnection();
      connections.set(action.register, connection);
    }
    hasStarted ||= action.type === PERSIST;
    const next = connection.reduce(state, action);
    if (next._persist) connections.set(next._persist, connection);
    if (connection !== inUse && action.type !== REHYDRATE) {
      inUse = connection;
      queueMicrotask(showStatus); // A listener may read the store, which a reducer must not cause.
    }
    return next;
  }

  return Object.assign(reduce, { draft });
}

/** redux-persist's `persistReducer`, with `storage`, `version` and `migrate` from a domain. */
export const persistDraft = wrap as unknown as PersistDraft;
