// A draft on its way to being open, in the one shape that every adapter exposes.
import type { SaveError } from "../errors.js";
import type { Draft, FailedDraft, MissingDraft, Progress, ReadyDraft } from "../types.js";

export type OpenDraft<T, Domains> = ReadyDraft<T, Domains> | MissingDraft<T, Domains>;

export type Phase<T, Domains> =
  /** `progress` is there only while Python is being downloaded, or has been. */
  | { status: "loading"; draft?: undefined; progress?: Progress }
  | { status: "ready"; draft: OpenDraft<T, Domains> }
  | { status: "needs-recovery"; draft: FailedDraft<T, Domains> };

export type DraftState<T = unknown, Domains = Record<string, unknown>> = Phase<T, Domains> & {
  /** Open the draft again, or go on with one that is open already, such as a recovered copy. */
  reopen(draft?: Draft<T, Domains>): void;
  /** Why the latest edit is not stored. The next save that works takes it away. */
  saveError?: SaveError;
};

/** A value that changes, as zustand's `useStore` and React's `useSyncExternalStore` read it. */
export interface Observable<S> {
  getState(): S;
  getInitialState(): S;
  subscribe(listener: (state: S, previous: S) => void): () => void;
}

export function createObservable<S>(initial: S): [Observable<S>, (next: S) => void] {
  const listeners = new Set<(state: S, previous: S) => void>();
  let state = initial;
  const observable: Observable<S> = {
    getState: () => state,
    getInitialState: () => initial,
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
  function publish(next: S): void {
    const previous = state;
    state = next;
    for (const listener of listeners) listener(state, previous);
  }
  return [observable, publish];
}
