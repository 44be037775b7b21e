// The parts of zustand's `persist` that go through a draft, and the status that they report.
import type { PersistOptions } from "zustand/middleware";
import { createStore } from "zustand/vanilla";
import type { SaveError } from "../errors.js";
import type { Copy, Draft, MissingDraft, Progress, ReadyDraft, Store } from "../types.js";
import { type DraftState, type Phase, phaseOf } from "./state.js";
import { withEdits } from "./unsaved.js";

type Stored = { state: unknown };
type Domains = Record<string, Stored>;
type Options = PersistOptions<object, unknown>;

export type PersistedState<T = Stored, D = Domains> = DraftState<T, D> & {
  /** Why the latest edit is not stored. The next save that works takes it away. */
  saveError?: SaveError;
};

interface Host {
  storeFor(name: string): Store<Stored, Domains>;
  onProgress(listener: (progress: Progress) => void): () => void;
  rehydrate(): void;
  getState(): object;
  getInitialState(): object;
}

export function createPersistence(host: Host, own: Partial<Options>) {
  const { partialize = (state) => state } = own;
  const status = createStore<PersistedState>(() => ({ status: "loading", reopen }));
  const show = (phase: Phase<Stored, Domains>) => status.setState({ ...phase, reopen }, true);

  let latest: { name: string; draft?: Draft<Stored, Domains> };
  let next: Draft<Stored, Domains> | undefined;
  /** Set only while the store's state comes from this draft. Without it, nothing is written. */
  let writable: ReadyDraft<Stored, Domains> | MissingDraft<Stored, Domains> | undefined;
  /** As JSON: the state without the edits that storage lacks, and the state last sent to it. */
  let base: string | undefined;
  let sent: string | undefined;
  /** As JSON: the state before any draft was opened. */
  let initial: string;
  /** The draft that the store's state came from last, even while another one is opening. */
  let source: typeof writable;
  /** The copy of a refused state, which is spare once those edits have been saved after all. */
  let refused: { state: string; copy: Copy } | undefined;

  let settingAside: Promise<unknown> | undefined;

  function reopen(draft?: Draft<Stored, Domains>): void {
    next = draft?.store ? draft : undefined; // `onClick={reopen}` gives an event.
    host.rehydrate();
  }

  async function getItem(name: string) {
    const key = (latest?.name === name && latest.draft?.key) || name;
    const attempt: typeof latest = { name };
    const given = next;
    [latest, next, writable] = [attempt, undefined, undefined];
    show({ status: "loading" });
    const stop = host.onProgress((progress) => {
      if (latest === attempt) show({ status: "loading", progress });
    });
    const draft = await Promise.resolve(given ?? host.storeFor(name).open(key)).finally(stop);
    attempt.draft = draft;
    if ("error" in draft) throw draft.error;
    // Without a version, which zustand would compare with its own.
    return draft.status === "ready" ? { state: draft.document.state } : null;
  }

  async function setItem(name: string, { state }: Stored): Promise<void> {
    if (latest && name !== latest.name) return host.rehydrate(); // After `setOptions({ name })`.
    const text = JSON.stringify(state);
    // zustand also comes here for changes of state that is not persisted.
    if (!writable || text === sent) return;
    sent = text;
    const draft = writable;
    if (await reported(draft.save({ state }))) {
      base = text;
      if (refused) await draft.store.discardCopy(refused.copy).catch(() => {});
      refused = undefined;
    } else if (sent === text) {
      sent = undefined;
      const copy = draft.failedSave?.copy;
      refused = copy && { state: text, copy };
    }
  }

  async function removeItem(name: string): Promise<void> {
    const wasOpen = name === latest?.name ? writable : undefined;
    const draft = wasOpen ?? (await host.storeFor(name).open(name));
    sent = undefined;
    // Only the user may discard a draft that failed to open.
    if ("remove" in draft) await reported(draft.remove());
    if (!wasOpen) host.rehydrate(); // zustand has given up the hydration that was under way.
  }

  async function reported(write: Promise<void>): Promise<boolean> {
    const saveError = await write.then(undefined, (error: SaveError) => error);
    if (saveError !== status.getState().saveError) {
      status.setState({ saveError: saveError as SaveError | undefined });
    }
    return !saveError;
  }

  function merge(found: unknown, current: object): object {
    const draft = latest.draft as NonNullable<typeof writable>;
    const combine = own.merge ?? ((persisted, state) => ({ ...state, ...(persisted as object) }));
    // What came from a draft that is gone must not show, or be saved, under this one.
    const isDeleted = source?.isDeleted();
    const isLeftOver = isDeleted || (!found && base !== initial);
    const blank = isLeftOver ? host.getInitialState() : current;
    const edited = partialize(current);
    const hasEdits = !isDeleted && JSON.stringify(edited) !== base;
    const joined =
      found && hasEdits && !isLeftOver
        ? withEdits(found, JSON.parse(base as string), edited)
        : undefined;
    if (hasEdits && !joined && (found || isLeftOver)) {
      // The store has kept a state that it refused, and the user may have discarded it since.
      if (refused?.state !== JSON.stringify(edited))
        settingAside = draft.setAside({ state: edited });
      refused = undefined;
    } else if (joined) {
      draft.conflicts = draft.conflicts.filter(({ text }) => text !== refused?.copy.text);
    }
    if (found || isLeftOver) base = JSON.stringify(partialize(combine(found, blank)));
    if (isDeleted) refused = undefined;
    [writable, source, sent] = [draft, draft, base];
    return combine(joined ?? found, blank);
  }

  function onRehydrateStorage(before: object) {
    initial ??= JSON.stringify(partialize(before));
    base ??= initial;
    const ownCallback = own.onRehydrateStorage?.(before);
    return (state?: object, error?: unknown) => {
      const { name, draft } = latest;
      setItem(name, { state: partialize(host.getState()) }); // The edits made while loading.
      const attempt = latest;
      // The draft is shown only once its `conflicts` has the edits that were set aside.
      const finish = () => draft && latest === attempt && show(phaseOf(draft));
      if (settingAside) settingAside.then(finish, finish);
      else if (draft && (writable || "error" in draft)) finish();
      else console.error(error); // The app's `merge` threw, and zustand would not say so.
      settingAside = undefined;
      ownCallback?.(state, error);
    };
  }

  const storage = { getItem, setItem, removeItem };
  return { status, options: { storage, merge, onRehydrateStorage } satisfies Partial<Options> };
}
