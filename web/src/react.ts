// The bundle's react.js.
import { useEffect, useMemo, useRef, useSyncExternalStore } from "react";
import { type DocumentState, followDocument } from "./adapters/document.js";
import type { DraftState } from "./adapters/state.js";
import { type NoticeOptions, type RecoveryOptions, showIssues, showRecovery } from "./dialog.js";
import { onProgress } from "./index.js";
import type { Store } from "./types.js";

export type { DocumentState, DraftState };

/** Open a draft. `store` must be the same object on each render. On a server it stays loading. */
export function useDraft<T, D>(store: Store<T, D>, key: string): DocumentState<T, D> {
  // One for each key, so that no render pairs the new key with the old key's draft.
  const { subscribe, read } = useMemo(() => followDocument(store, key, onProgress), [store, key]);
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
