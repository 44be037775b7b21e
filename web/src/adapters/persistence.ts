// Keeps an app's state and its draft in step, for any framework: what to save, and what becomes
// of unsaved edits when the draft is opened again.
import { valueViolation } from "../porting/json.js";
import { isObject } from "../porting/pointers.js";
import { attempt } from "../storage/web.js";
import type { Copy, Draft, Eventually, Store } from "../types.js";
import { join } from "./changes.js";
import { followDraft, type Memory, type Surroundings } from "./follow.js";
import type { OpenDraft } from "./state.js";

/** How the core reaches the framework's state. `S` is the part of it that is persisted. */
export interface Host<S, T, D> extends Surroundings<T, D> {
  read(): S;
  /** Show a stored state. Undefined stands for the defaults. */
  write(state: S | undefined): void;
  /** Reset what is not persisted too. */
  reset?(): void;
  /** The arguments for the draft's `save`. */
  toSaved(state: S): [document: T, wrapper?: unknown];
  fromDocument(document: T): S;
  /** While this is true, edits stay in memory. */
  isPaused?(): boolean;
}

export function createPersistence<S, T, D>(host: Host<S, T, D>) {
  let store: Store<T, D> | undefined;
  /** The draft that the state came from. */
  let source: OpenDraft<T, D> | undefined;
  /** False while the state is not known to build on the stored text, so that nothing is written. */
  let maySave = false;
  let saving: Promise<unknown> = Promise.resolve();
  /** Copies that are being kept or deleted. A draft that opened meanwhile would list the wrong ones. */
  let tidying: Promise<unknown> = Promise.resolve();
  /** The JSON of the app's defaults. */
  let initial: string;
  /** The JSON of the state without its unsaved edits. */
  let base: string;
  /** The JSON of the state that was last shown or given to the draft. */
  let sent: string | undefined;
  /** Whether there is an unsaved edit of the wrapper, which no comparison of states would show. */
  let isWrapperEdited = false;
  /** Whether the source's last save came from here. An app may also call `draft.save` itself. */
  let hasSent = false;
  /** The copy of a refused state whose edits live on in memory. A later save makes it needless. */
  let spare: Copy | undefined;

  const spell = (state: unknown) => attempt(() => JSON.stringify(state, store?.replacer)) ?? "null";
  const toJson = (state: unknown): unknown => JSON.parse(spell(state));
  const stateOf = (draft: OpenDraft<T, D>) =>
    draft.status === "ready" ? host.fromDocument(draft.document) : undefined;

  /** This never rejects, because a failure shows in the status. */
  function save(hasNewWrapper = false): Promise<unknown> {
    if (hasNewWrapper) [isWrapperEdited, sent] = [true, undefined];
    if (!maySave || !source || host.isPaused?.()) return saving;
    const [draft, state] = [source, host.read()];
    const text = spell(state);
    // A Map is spelled {} whatever it holds, and the app must hear that it cannot be stored.
    if (text === sent && !valueViolation(state, store?.replacer)) return saving;
    [sent, hasSent] = [text, true];
    const done: Promise<unknown> = draft.save(...host.toSaved(state)).then(
      () => {
        if (source === draft && !draft.isDeleted()) base = text;
        if (saving === done && sent) isWrapperEdited = false;
        follower.reportChange(draft.key);
        return dropSpare();
      },
      () => draft.failedSave?.copy && dropSpare(draft.failedSave.copy),
    );
    saving = done;
    return done;
  }

  /** Delete the spare, because its edits have been saved, or are in the copy that `successor` gives. */
  function dropSpare(successor?: Eventually<Copy | undefined>): Promise<unknown> {
    const copy = spare;
    spare = undefined;
    async function drop(): Promise<void> {
      const next = await successor;
      if (copy && (next || !successor) && copy.text !== next?.text) await store?.discardCopy(copy);
    }
    if (copy || successor) tidying = Promise.allSettled([tidying, drop()]).then(() => {});
    return tidying;
  }

  /** Change the app's state without saving it back, which would be an echo. */
  function show(change: () => void): void {
    const wasSaving = maySave;
    maySave = false;
    change(); // If the app's code throws here, saving stays off.
    base = sent = spell(host.read());
    [maySave, hasSent, isWrapperEdited] = [wasSaving, false, false];
  }

  /** Call this only while no save is under way. */
  function plan(draft: OpenDraft<T, D>): ReturnType<typeof join> {
    // The notice's Retry saves the last state without coming through this file.
    if (sent && !source?.failedSave) [base, isWrapperEdited] = [sent, false];
    if (isWrapperEdited) return undefined;
    const mine = spell(host.read());
    if (mine === base) return [];
    // An edit of a draft that has been removed must not bring the whole of it back.
    if (draft.status === "missing") return base === initial ? "mine" : undefined;
    return join(JSON.parse(base), JSON.parse(mine), toJson(stateOf(draft)));
  }

  /** `stored` with some fields of the app's state. Equal fields stay the same objects too. */
  function withFields(stored: S | undefined, fields: string[]): S | undefined {
    const mine = host.read();
    if (!isObject(mine) || !isObject(stored)) return stored;
    const isEqual = (field: string) => spell([stored[field]]) === spell([mine[field]]);
    const kept = [...Object.keys(stored).filter((key) => key in mine && isEqual(key)), ...fields];
    if (!kept.length) return stored;
    return { ...stored, ...Object.fromEntries(kept.map((field) => [field, mine[field]])) };
  }

  /** Join the unsaved edits with the draft's document, or else set them aside, and show that. */
  function take(draft: OpenDraft<T, D>): Promise<unknown> | undefined {
    const [mine, stored] = [host.read(), stateOf(draft)];
    const refused = hasSent ? source?.failedSave?.copy : undefined;
    const isKept = !!refused && spell(mine) === sent;
    const isSameKey = source?.key === draft.key;
    spare = isSameKey ? (refused ?? spare) : undefined;
    // A state that came from another key may be another user's, so its copy stays with that draft.
    const left = isSameKey || source?.isDeleted() ? undefined : source;

    const joined = hasSent && left?.failedSave ? undefined : plan(draft);
    const keepsEdits = joined === "mine" || !!joined?.length;
    // The store has a copy of a state that it refused, and the user may have discarded that since.
    const needsCopy = !joined && !isKept;
    const settingAside = needsCopy ? (left ?? draft).setAside(...host.toSaved(mine)) : undefined;
    if (!joined && isKept) spare = undefined;
    draft.conflicts = draft.conflicts.filter(({ id }) => id !== spare?.id);

    const next = joined === "mine" ? mine : withFields(stored, joined ?? []);
    // Before its first draft, the app shows its defaults already, with any early edits.
    const showsDefaults = !source && stored === undefined;
    show(() => showsDefaults || host.write(next));
    if (keepsEdits) [base, sent] = [stored === undefined ? initial : spell(stored), undefined];
    [source, maySave] = [draft, true];
    if (keepsEdits) save();
    else if (joined) dropSpare();
    return settingAside && dropSpare(settingAside);
  }

  /** A draft that fails to open is left as it is, since only the user may discard that. */
  async function removeWithCopies(from: Store<T, D>, key: string): Promise<void> {
    const draft = maySave && source?.key === key ? source : await from.open(key);
    if (!("remove" in draft)) return;
    await draft.remove();
    for (const copy of await from.copies(key)) await from.discardCopy(copy);
    draft.conflicts = [];
    follower.reportChange(key);
  }

  const memory: Memory<T, D> = {
    take,
    crosses: (draft) => !plan(draft),
    pause() {
      maySave = false;
      return saving.then(() => tidying);
    },
    resume() {
      maySave = true;
      save();
    },
    forget(isSignOut) {
      spare = undefined;
      show(() => (isSignOut && host.reset ? host.reset() : host.write(undefined)));
      initial = base;
    },
  };
  const follower = followDraft(memory, host);

  return {
    ...follower,
    save,

    open(from: Store<T, D>, name: string, given?: Draft<T, D>): Promise<Draft<T, D>> {
      store = from;
      initial ??= spell(host.read());
      base ??= initial;
      return follower.open(from, name, given);
    },

    /** Show a state that the app has saved by itself. */
    showSaved: (state: S) => show(() => host.write(state)),

    /** Apps call this at sign-out, so the copies and separate drafts go too. */
    async remove(from: Store<T, D>, name: string): Promise<void> {
      if (from === store && source?.isDeleted()) return; // What is stored now is the next user's.
      const key = follower.keyFor(name);
      // The removal starts at once, so that a save which the app makes next comes after it.
      const [, listed] = await Promise.all([removeWithCopies(from, key), from.list(name)]);
      for (const other of new Set([name, ...listed.map((draft) => draft.key)])) {
        if (other !== key) await removeWithCopies(from, other);
      }
    },
  };
}
