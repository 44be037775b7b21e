// Keeps one draft open and up to date. This file decides when to open it, and what status to show.
// What then becomes of the app's state is up to the `Memory`.
import type { Draft, FailedDraft, MissingDraft, Progress, Store } from "../types.js";
import { onLeave, onReturn, pageChanges, watchTyping } from "./page.js";
import { createObservable, type DraftState, type OpenDraft, type Phase } from "./state.js";

export interface Memory<T, D> {
  /** Stop saving. This resolves once the saves that are under way have ended. */
  pause(): Promise<unknown>;
  /** Go on saving to the same draft. */
  resume(): void;
  /** Whether the draft has changed something that an unsaved edit has changed too. */
  crosses(draft: OpenDraft<T, D>): boolean;
  /** Show the draft's document, and save there from now on. It may still be keeping a copy. */
  take(draft: OpenDraft<T, D>): Promise<unknown> | undefined;
  /** Go back to the defaults and keep nothing. At sign-out, what is not persisted goes too. */
  forget(isSignOut?: boolean): void;
}

export interface Surroundings<T, D> {
  onProgress(listener: (progress: Progress) => void): () => void;
  /** The adapter's own way to `open`, which may go through its framework's hydration. */
  reopen(draft?: Draft<T, D>): void;
}

export function followDraft<T, D>(memory: Memory<T, D>, around: Surroundings<T, D>) {
  // `onClick={reopen}` gives an event, which is no draft.
  const reopen = (given?: Draft<T, D>) => around.reopen(given?.store ? given : undefined);
  const [status, publish] = createObservable<DraftState<T, D>>({ status: "loading", reopen });
  /** The latest call of `open`. Whatever an earlier one began must have no effect. */
  let latest: { store: Store<T, D>; name: string; key: string; isDeleted?: boolean } | undefined;
  /** The draft that the app's state came from, even while another one is opening or has failed. */
  let source: OpenDraft<T, D> | undefined;
  let listening: { isTyping(): boolean; stop(): void } | undefined;
  const inPage = pageChanges();
  let isStopped = false;
  let [isBusy, isCheckDue, waitsForTyping] = [false, false, false];

  function show(phase: Phase<T, D>): void {
    const saveError = phase.status === "ready" ? phase.draft.failedSave?.error : undefined;
    publish({ ...phase, reopen, saveError });
  }

  /**
   * `name` is the key that the app asks for. A copy that the user has opened stands in for it, but
   * not once it is deleted: the next visit would not find what was saved there afterwards.
   */
  function keyFor(name: string): string {
    return latest?.name === name && !latest.isDeleted && !source?.isDeleted() ? latest.key : name;
  }

  /** This rejects only if the app's own code throws on the document. */
  async function open(store: Store<T, D>, name: string, given?: Draft<T, D>): Promise<Draft<T, D>> {
    const key = given?.key ?? keyFor(name);
    const attempt = { store, name, key };
    const paused = memory.pause();
    [latest, waitsForTyping] = [attempt, false];
    leaveDeletedSource();
    listen();
    show({ status: "loading" });
    const stop = around.onProgress((progress) => {
      if (latest === attempt) show({ status: "loading", progress });
    });
    const draft = await paused.then(() => given ?? store.open(key)).finally(stop);
    if (latest !== attempt) return draft;
    leaveDeletedSource();
    await adopt(draft);
    if (given || isCheckDue) check();
    return draft;
  }

  /** Edits that were made since the deletion may still come from before it, so they go too. */
  function leaveDeletedSource(): void {
    if (!source?.isDeleted()) return;
    source = undefined;
    memory.forget();
  }

  async function adopt(opened: Draft<T, D>): Promise<void> {
    if (!("save" in opened)) return show({ status: "needs-recovery", draft: opened });
    const [attempt, draft] = [latest, opened.isDeleted() ? emptied(opened) : opened];
    source = draft;
    let settingAside: Promise<unknown> | undefined;
    try {
      settingAside = memory.take(draft);
    } catch (error) {
      show({ status: "loading" }); // Nothing is saved from now on, so it must not look ready.
      throw error;
    }
    // An edit that was set aside must be in `conflicts` by the time that the app first sees them.
    if (settingAside && status.getState().status === "loading") await settingAside;
    if (latest !== attempt || source !== draft) return;
    draft.watch(() => {
      if (status.getState().draft !== draft) return;
      show({ status: "ready", draft });
      if (hasConflict(draft)) check();
    });
    show({ status: "ready", draft });
    if (hasConflict(draft) || draft.isDeleted()) check();
  }

  /** Find out whether the draft has changed elsewhere. Only one such check runs at a time. */
  async function check(): Promise<void> {
    isCheckDue = true;
    hideDeletedSource();
    if (isBusy) return;
    isBusy = true;
    try {
      for (let shown = status.getState(); isCheckDue && shown.draft; shown = status.getState()) {
        isCheckDue = false;
        await (shown.status === "ready" ? catchUp(shown.draft) : retryIfChanged(shown.draft));
      }
    } finally {
      isBusy = false;
    }
  }

  async function catchUp(draft: OpenDraft<T, D>): Promise<void> {
    const isReplaced = () => status.getState().draft !== draft || draft.isDeleted();
    if (isReplaced() || (waitsForTyping && listening?.isTyping())) return;
    const isStale = hasConflict(draft) || (await draft.isStale().catch(() => false));
    if (!isStale || isReplaced()) return;
    await memory.pause();
    // Opening may wait for Python. If the page is left meanwhile, the store must get its last edits.
    const stop = onLeave(() => isReplaced() || memory.resume());
    const next = await draft.store.open(draft.key).finally(stop);
    await memory.pause();
    if (isReplaced()) return hideDeletedSource();
    waitsForTyping = "save" in next && !!listening?.isTyping() && memory.crosses(next);
    // A text that does not open, such as a newer release's, interrupts nobody until they edit.
    if (waitsForTyping || !("save" in next || hasConflict(draft))) memory.resume();
    else await adopt(withFailedParts(next, draft));
  }

  async function retryIfChanged(draft: FailedDraft<T, D>): Promise<void> {
    const text = await draft.store.export(draft.key).catch(() => draft.text);
    if (text !== draft.text && status.getState().draft === draft) reopen();
  }

  /** Only the app may open a deleted draft again. Otherwise a late edit would reach the next user. */
  function hideDeletedSource(): void {
    const deleted = source;
    if (!deleted?.isDeleted() || emptiedDrafts.has(deleted)) return;
    if (status.getState().draft !== deleted) {
      leaveDeletedSource();
      return;
    }
    const attempt = latest;
    source = emptied(deleted);
    memory.forget();
    // This pass through `loading` unmounts an editor, which may hold text of its own.
    show({ status: "loading" });
    Promise.resolve(source).then((empty) => (latest === attempt ? adopt(empty) : undefined));
  }

  function noteChange(key: string | null): void {
    if (key === null || key === latest?.key) check();
  }

  function listen(): void {
    listening?.stop();
    listening = undefined;
    if (!latest || isStopped) return;
    const attempt = latest;
    const { store, key } = attempt;
    const typing = watchTyping(() => waitsForTyping && check());
    const stops = [
      typing.stop,
      onReturn(check),
      inPage.subscribe(noteChange),
      store.subscribe(noteChange),
      store.onDelete((covers, by) => {
        if (!covers(key) && !source?.isDeleted()) return;
        attempt.isDeleted = true;
        if (by === "clear" && (!source || source.isDeleted())) memory.forget(true);
        // After a discard in the recovery dialog, the dialog says when to go on.
        if (by === "clear" || source) check();
      }),
    ];
    listening = {
      isTyping: typing.isTyping,
      stop() {
        for (const stop of stops) stop();
      },
    };
  }

  return {
    status,
    open,
    keyFor,
    reportChange: inPage.report,
    /** Stop or start again to listen for changes, as a component does that is hidden and shown. */
    setListening(isWanted: boolean): void {
      isStopped = !isWanted;
      listen();
      if (isWanted && status.getState().draft) check();
    },
  };
}

function hasConflict<T, D>(draft: OpenDraft<T, D>): boolean {
  return draft.failedSave?.error.reason === "conflict";
}

/** A draft protects only the parts that it was asked for, so the new one is asked for the failed ones. */
function withFailedParts<T, D>(next: Draft<T, D>, previous: OpenDraft<T, D>): Draft<T, D> {
  if (next.status !== "ready" || previous.status !== "ready") return next;
  for (const { domain, pointer } of previous.failedParts) {
    next.part(domain as keyof D & string, pointer).catch(() => {});
  }
  return next;
}

const emptiedDrafts = new WeakSet<object>();

/** A deleted draft with none of its content. It still refuses every save, and says so. */
function emptied<T, D>(draft: OpenDraft<T, D>): MissingDraft<T, D> {
  const { key, store, save, remove, setAside, isDeleted, isStale, watch, failedSave } = draft;
  const empty: MissingDraft<T, D> = {
    ...{ key, store, save, remove, setAside, isDeleted, isStale, watch },
    status: "missing",
    conflicts: [],
    get failedSave() {
      return draft.failedSave === failedSave ? undefined : draft.failedSave;
    },
  };
  emptiedDrafts.add(empty);
  return empty;
}
