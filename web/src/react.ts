// The bundle's react.js.
import { useEffect, useMemo, useRef, useSyncExternalStore } from "react";
import { type DraftState, type Phase, phaseOf } from "./adapters/state.js";
import { type NoticeOptions, type RecoveryOptions, showIssues, showRecovery } from "./dialog.js";
import { onProgress } from "./index.js";
import type { Draft, Store } from "./types.js";

export type { DraftState };

/** Open a draft. `store` must be the same object on each render. On a server it stays loading. */
export function useDraft<T, D>(store: Store<T, D>, key: string): DraftState<T, D> {
  // One for each key, so that no render pairs the new key with the old key's draft.
  const { subscribe, read } = useMemo(() => follow(store, key), [store, key]);
  return useSyncExternalStore(subscribe, read, read);
}

/** Show the recovery dialog or the notice, whichever the draft calls for, and act on the choice. */
export function useDraftDialogs<T, D>(
  { draft, reopen }: DraftState<T, D>,
  options: Omit<RecoveryOptions & NoticeOptions<T, D>, "signal"> = {},
): void {
  const latest = useRef(options);
  useEffect(() => {
    latest.current = options;
  });
  useEffect(() => {
    if (!draft) return;
    if ("save" in draft) return showIssues(draft, { onOpen: reopen, ...latest.current });
    const leaving = new AbortController();
    const { signal } = leaving;
    showRecovery(draft.store, [draft], { ...latest.current, signal }).then(([outcome]) => {
      if (signal.aborted || !outcome) return;
      const opened = outcome.draft ?? outcome.conflicts.find((copy) => copy.draft)?.draft;
      if (opened || outcome.choice === "discarded") reopen(opened);
    });
    return () => leaving.abort();
  }, [draft, reopen]);
}

function follow<T, D>(store: Store<T, D>, key: string) {
  const listeners = new Set<() => void>();
  let state: DraftState<T, D> = { status: "loading", reopen };
  let latest: object | undefined;

  function reopen(given?: Draft<T, D>): void {
    const attempt = {};
    latest = attempt;
    function show(phase: Phase<T, D>): void {
      if (latest !== attempt) return;
      state = { ...phase, reopen };
      for (const listener of listeners) listener();
    }
    // `onClick={reopen}` gives an event, which is no draft.
    const opened = given?.store ? given : undefined;
    key = opened?.key ?? key;
    show({ status: "loading" });
    const stop = onProgress((progress) => show({ status: "loading", progress }));
    Promise.resolve(opened ?? store.open(key))
      .finally(stop)
      .then((draft) => {
        show(phaseOf(draft));
        if (draft.status === "ready") draft.watch(() => show(phaseOf(draft)));
      });
  }

  return {
    read: () => state,
    subscribe(listener: () => void) {
      listeners.add(listener);
      // StrictMode subscribes twice. A second open would find the draft ported, and not say so.
      if (!latest) reopen();
      return () => listeners.delete(listener);
    },
  };
}
