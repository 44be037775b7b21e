// One opened draft's place in storage. Every write goes through here, in the order it was asked.
import { asSaveError, conflict, SaveError, signedOut } from "../errors.js";
import type { Save, Write } from "../storage/backend.js";
import { announce } from "../storage/tabs.js";
import { inTurn } from "../storage/turns.js";
import { succeeds } from "../storage/web.js";
import type { Issue } from "../types.js";
import type { Context } from "./context.js";
import type { SignIn } from "./kept/deletions.js";
import { createLosses, type Loss, markKept, summary } from "./losses.js";
import { createRejections } from "./rejections.js";
import { leaveRollbackNotes } from "./rollback.js";
import { finishLeftSaves } from "./settle.js";

/** Past this many waiting saves, a new one takes the place of the last, so that a burst is cheap. */
const MOST_WAITING = 100;

export type WriteBack = "written" | "not-written" | "changed";
export type Slot = ReturnType<typeof createSlot>;

interface Waiting {
  text: string;
  savedAt: number;
  write: Write;
  /** The losses that were known when the save was asked for. */
  owed: Loss[];
  done: Promise<void>;
}

/**
 * `opened` is the stored text. After a rollback, `source` is the original that the app opened in
 * its place.
 */
export function createSlot(
  context: Context,
  signIn: SignIn,
  opened: string | null,
  source = opened,
) {
  const { backend, copies, notices } = context;
  const { key } = signIn;
  const prepare = backend.writer(key);
  const inOrder = <T>(task: () => Promise<T>) => inTurn(backend.scope, key, task);
  let stored = opened;
  /** The stored text can be rebuilt from this one, because only write-backs have changed it. */
  let original = source;
  const losses = createLosses();
  const rejections = createRejections(copies, signIn);
  /** Issues that have no notice yet, because their port was not written back. */
  let unnoted: Issue[] = [];
  const waiting: Waiting[] = [];
  let lastAsked: Write | undefined;
  let wasRemovedElsewhere = false;

  // Only localStorage can say at once whether the text is gone, as a closing tab needs to know.
  const isAbsent = () => stored === null || wasRemovedElsewhere || !!backend.journal?.lacks(key);
  const isRolledBack = () => opened !== null && source !== opened && stored === opened;
  const isOver = () => signIn.isOver(isAbsent);

  /** Says whether the losses are safe. `shelves` limits how far it looks for room. */
  async function keep(owed: Loss[], shelves?: number): Promise<boolean> {
    const needed = summary(owed);
    if (!needed || original === null) return true;
    const isKept = await copies.keepOriginal(signIn, original, needed, shelves);
    if (isKept) markKept(owed);
    return isKept;
  }

  async function commit(write: Write, text: string | null): Promise<boolean> {
    if (text !== null && !backend.journal) await leaveRollbackNotes(context);
    return write.commit(stored, () => !isOver());
  }

  /** Put the app's own text in the draft's place, or with null remove the draft. */
  async function overwrite(text: string | null, write: Write, owed: Loss[]): Promise<void> {
    if (backend.journal?.leansOnStored(key)) await finishLeftSaves(context, key);
    if (text !== null && !(await keep(losses.unkept(owed))) && !isOver()) {
      throw new SaveError("quota", `Not saved: the earlier text of ${key} could not be kept first`);
    }
    if (!(await commit(write, text))) throw isOver() ? signedOut(key) : conflict(key);
    // The notice of a newer release's upgrade does not hold for the original that has replaced it.
    if (text === null || isRolledBack()) await notices.remove(key);
    stored = text;
    original = text;
    losses.forget(owed);
    if (text !== null && !isOver()) await notices.add(key, unnoted);
    unnoted = [];
  }

  /** A rejected save is the only copy of its edits, unless a later save or the draft has them. */
  async function keepRejected(save: Waiting, error: SaveError): Promise<void> {
    const { text, savedAt } = save;
    const entry = save.write.abandon();
    let found: string | null | undefined;
    await succeeds(async () => {
      found = await backend.storage.getItem(key);
    });
    wasRemovedElsewhere ||= found === null;
    if (isOver() || found === text || waiting.length) return entry?.drop();
    await rejections.keep(text, savedAt, error, entry);
  }

  async function land(save: Waiting): Promise<void> {
    waiting.shift();
    try {
      await overwrite(save.text, save.write, save.owed);
    } catch (cause) {
      const error = asSaveError(cause);
      await keepRejected(save, error);
      throw error;
    }
    await rejections.forget();
    copies.maintain();
  }

  function ask(text: string | null, save?: Save, merged?: Write): Write {
    // Another tab may finish a save from the journal, so its notes cannot wait for its turn.
    if (text !== null && backend.journal) leaveRollbackNotes(context);
    lastAsked = prepare(text, save, merged);
    return lastAsked;
  }

  /** For a write that loses no edit if it fails, and so needs no journal entry or conflict copy. */
  function replace(text: string | null): Promise<void> {
    const [write, owed] = [ask(text), losses.all()];
    return inOrder(() => overwrite(text, write, owed)).catch((cause) => {
      write.abandon();
      throw asSaveError(cause);
    });
  }

  /** The next write stores the notice of these issues. */
  function note(lossy: boolean, issues: Issue[]): void {
    unnoted = [...unnoted, ...issues.filter(({ severity }) => lossy || severity !== "info")];
  }

  announce();
  return {
    key,
    protect: losses.protect,
    note,
    replace,
    isOver,
    rejectedCopy: rejections.latest,

    isStale: () =>
      inOrder(async () => {
        await finishLeftSaves(context, key);
        const found = await backend.storage.getItem(key);
        // Another tab may have finished a save of ours that still waits for its turn here.
        return found !== stored && !waiting.some(({ text }) => text === found);
      }),

    save(text: string): Promise<void> {
      // Drop this save: the user has signed out, and a kept copy would be offered to the next user.
      if (isOver()) return Promise.reject(signedOut(key));
      const last = waiting.at(-1);
      const merged = waiting.length >= MOST_WAITING && last?.write === lastAsked ? last : undefined;
      const [owed, savedAt] = [losses.all(), Date.now()];
      const journalled = {
        stored,
        savedAt,
        signIn: signIn.number,
        losses: summary(losses.unkept()),
      };
      const fields = { text, savedAt, owed, write: ask(text, journalled, merged?.write) };
      if (merged) return Object.assign(merged, fields).done;
      const save: Waiting = { ...fields, done: inOrder(() => land(save)) };
      waiting.push(save);
      return save.done;
    },

    /** Keep the text of a save that was refused before it came here, as a rejected one is kept. */
    keepRefused: (text: string, error: SaveError) =>
      inOrder(async () => isOver() || rejections.keep(text, Date.now(), error)),

    /** Keep a text as a conflict copy, without trying to save it. */
    setAside: (text: string) =>
      inOrder(async () => (isOver() ? undefined : copies.keepConflict(signIn, text, "conflict"))),

    /** Keep the stored text now, while there is time. */
    shelve: () => inOrder(() => keep(losses.unkept(), 1)).catch(() => false),

    acknowledge(issues: Issue[]): void {
      unnoted = [];
      inOrder(async () => isOver() || notices.remove(key, issues));
    },

    /** Store the result of an upgrade. Call `protect` first for whatever it may have dropped. */
    writeBack(text: string): Promise<WriteBack> {
      const write = ask(text);
      return inOrder(async (): Promise<WriteBack> => {
        if (isRolledBack()) return "written"; // The newer release's text stays until the user saves.
        // The text has the edits of a save that was rejected, so it is no mere upgrade.
        if (rejections.latest()) return "not-written";
        const all = losses.all();
        const isKept = await copies.keepUpgraded(signIn, original as string, text, summary(all));
        if (isKept) markKept(all);
        if (isOver()) return "changed";
        // The notice goes first, because after the write nothing else says what was lost.
        if (losses.unkept().length || !(await notices.add(key, unnoted))) return "not-written";
        // Another tab that ported the same text has written the same result.
        const wrote = await commit(write, text);
        if (!wrote && (isOver() || (await backend.storage.getItem(key)) !== text)) {
          await notices.remove(key, unnoted);
          return "changed";
        }
        [stored, unnoted] = [text, []];
        return "written";
      })
        .catch((): WriteBack => "not-written")
        .finally(write.abandon);
    },
  };
}
