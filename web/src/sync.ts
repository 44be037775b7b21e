// The bundle's sync.js, for a state that no other adapter knows.
import { createPersistence } from "./adapters/persistence.js";
import type { DraftState, Observable } from "./adapters/state.js";
import { onProgress } from "./index.js";
import type { Draft, Store } from "./types.js";

export interface SyncOptions<T> {
  /** The app's current document. */
  read(): T;
  /** Make this the app's document. Undefined stands for the defaults. */
  write(document: T | undefined): void;
}

export interface Sync<T, D> extends Observable<DraftState<T, D>> {
  /** Call this whenever the document may have changed. It never rejects: see `saveError`. */
  save(): Promise<void>;
  /** Stop following other tabs. */
  stop(): void;
}

/** Open a draft, and keep it and the app's state in step. On a server it stays loading. */
export function syncDraft<T, D>(store: Store<T, D>, key: string, app: SyncOptions<T>): Sync<T, D> {
  function reopen(given?: Draft<T, D>): void {
    persistence.open(store, key, given);
  }
  const persistence = createPersistence<T, T, D>({
    onProgress,
    reopen,
    read: () => app.read(),
    write: (document) => app.write(document),
    toSaved: (document) => [document],
    fromDocument: (document) => document,
  });
  if (globalThis.document) reopen();
  return {
    ...persistence.status,
    save: async () => void (await persistence.save()),
    stop: () => persistence.setListening(false),
  };
}
