// What `useDraft` shows: a draft, and its latest document, which is kept here.
import type { Draft, Store } from "../types.js";
import { guardDirectSaves } from "./direct-saves.js";
import type { Surroundings } from "./follow.js";
import { createPersistence } from "./persistence.js";
import { createObservable, type DraftState, type OpenDraft } from "./state.js";

interface Editable<T> {
  /** The latest document, from this tab or another. It is undefined for a missing draft. */
  document: T | undefined;
  /** Show this document at once, and save it. This never rejects: see `saveError`. */
  save(document: T, wrapper?: unknown): Promise<void>;
}

export type DocumentState<T = unknown, D = Record<string, unknown>> = DraftState<T, D> &
  (({ status: "ready" } & Editable<T>) | { status: "loading" | "needs-recovery" });

export function followDocument<T, D>(
  store: Store<T, D>,
  key: string,
  onProgress: Surroundings<T, D>["onProgress"],
) {
  let document: T | undefined;
  let wrapper: unknown;
  /** Until the app calls `save`, changes that it makes to the document are not ours to store. */
  let isEdited = false;
  let hasOpened = false;
  const savers = new WeakMap<object, Editable<T>["save"]>();

  const persistence = createPersistence<T | undefined, T, D>({
    onProgress,
    reopen,
    read: () => (isEdited ? document : undefined),
    write(stored) {
      // The draft remembers the wrapper that it was opened or last saved with.
      [document, wrapper] = [stored, undefined];
    },
    toSaved: (edited) => [edited as T, wrapper],
    fromDocument: (stored) => stored,
  });
  const { status } = persistence;
  const [shown, publish] = createObservable(status.getState() as DocumentState<T, D>);
  const directSaves = guardDirectSaves<T, D>((saved) => {
    persistence.showSaved(saved);
    persistence.reportChange(persistence.keyFor(key));
    refresh();
  }, refresh);
  status.subscribe(refresh);

  function reopen(given?: Draft<T, D>): void {
    hasOpened = true;
    persistence.open(store, key, given);
  }

  function refresh(): void {
    const state = status.getState();
    if (state.status !== "ready") {
      directSaves.restart();
      publish(state);
      return;
    }
    const draft = directSaves.expose(state.draft);
    if (!savers.has(state.draft)) savers.set(state.draft, saver(state.draft));
    const save = savers.get(state.draft) as Editable<T>["save"];
    publish({ ...state, draft, saveError: draft.failedSave?.error, document, save });
  }

  /** Each draft has its own `save`, because a call that a timer held back builds on that draft. */
  function saver(draft: OpenDraft<T, D>): Editable<T>["save"] {
    return async (edited, newWrapper) => {
      if (status.getState().draft !== draft) return saveLate(draft, edited, newWrapper);
      if (!isEdited) {
        isEdited = true;
        // If the app changed the shown document in place, what it was before is no longer known.
        persistence.showSaved(edited === document ? undefined : document);
      }
      [document, wrapper] = [edited, newWrapper ?? wrapper];
      const saving = persistence.save(newWrapper !== undefined);
      refresh();
      await saving;
    };
  }

  async function saveLate(draft: OpenDraft<T, D>, edited: T, newWrapper?: unknown): Promise<void> {
    await draft.save(edited, newWrapper).catch(() => {});
    const { draft: current } = status.getState();
    // The store has kept the copy already. This only brings it to the notice.
    if (draft.failedSave?.copy && current?.key === draft.key && "setAside" in current) {
      if (!draft.isDeleted()) await current.setAside(edited, newWrapper).catch(() => {});
    }
  }

  return {
    read: shown.getState,
    subscribe(listener: () => void) {
      const stop = shown.subscribe(listener);
      persistence.setListening(true);
      // StrictMode subscribes twice. A second open would find the draft ported, and not say so.
      if (!hasOpened) reopen();
      return () => {
        stop();
        persistence.setListening(false);
      };
    },
  };
}
