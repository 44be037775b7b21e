// `clear` and `discard`. Each leaves a mark that says what is left to do, so that a deletion
// which fails, or whose tab closes, is finished the next time that a store is used.
import { asSaveError, conflict } from "../errors.js";
import { announce, isAlive, thisTab } from "../storage/tabs.js";
import { afterTurns, inTurn, untilSwapped } from "../storage/turns.js";
import { fingerprint, isReserved } from "../storage/web.js";
import type { Context } from "./context.js";
import type { Mark } from "./kept/deletions.js";
import { textOrNothing } from "./unreadable.js";

/** The deletions that this page is working on, by the id of their mark. */
const underway = new Map<string, Promise<void>>();

const LISTING_MILLISECONDS = 50;
const MOST_WAITS = 100;

export async function clear(context: Context): Promise<void> {
  const { deletions, keys, owns, domain } = context;
  const what: Partial<Mark> =
    keys instanceof RegExp ? { pattern: [keys.source, keys.flags] } : { domain: domain.id };
  announce();
  await finish(
    context,
    deletions.mark({ ...what, tab: thisTab, store: printOfStore(context) }, owns, "drafts"),
    true,
  );
}

/** With `expected`, the draft is deleted only if that is still its text. */
export async function discard(context: Context, key: string, expected?: string | null) {
  const { backend, moves } = context;
  const mark = await inTurn(backend.scope, key, async () => {
    let text = expected;
    if (moves && expected !== undefined) {
      // A draft that failed to move has its text under the old keys, and none under its own.
      const stranded = await moves.run(key);
      text = await backend.storage.getItem(key);
      if ((text ?? stranded?.text ?? null) !== expected) throw conflict(key);
    }
    await moves?.forget(key);
    await untilSwapped(async () => {
      const found = text === undefined ? await textOrNothing(backend, key) : text;
      const isRemoved = await removeText(context, key, found, () => true);
      if (!isRemoved && expected !== undefined) throw conflict(key);
      return isRemoved;
    });
    return context.deletions.mark({ prints: [fingerprint(key)] }, (of) => of === key, "copies");
  }).catch((error) => Promise.reject(asSaveError(error)));
  await finish(context, mark, true, key);
}

/** Gives nothing to wait for if there is nothing to do. Rejects while drafts are left to delete. */
export function finishDeletions(context: Context): Promise<unknown> | undefined {
  const { backend, deletions, started } = context;
  // Two of an app's storages may have one name, and only the right one has the drafts to delete.
  const isOurs = ({ store }: Mark) =>
    !backend.isTheApps || !store || store === printOfStore(context);
  const marks = deletions.unfinished().filter(isOurs);
  if (!marks.length) return;
  return Promise.all(
    marks.map(async (mark) => {
      // Copies that are left over are out of reach already, so they are not worth a second wait.
      const isUrgent = () => deletions.stageOf(mark) === "drafts";
      if (isUrgent() || !started.has(mark.id)) started.set(mark.id, finish(context, mark, false));
      await started.get(mark.id)?.catch((error) => isUrgent() && Promise.reject(error));
    }),
  );
}

function printOfStore({ domain, keys }: Context): string {
  return fingerprint(`${domain.id} ${typeof keys === "function" || keys}`);
}

/**
 * Where only the tab that clears can list the drafts, another tab must wait for that list. It would
 * otherwise find nothing to delete, call the deletion finished, and open the previous user's draft.
 */
async function onceListed(
  { backend, deletions }: Context,
  { id }: Mark,
): Promise<Mark | undefined> {
  for (let waits = 0; waits < MOST_WAITS; waits++) {
    const mark = deletions.unfinished().find((other) => other.id === id);
    if (!mark || deletions.stageOf(mark) !== "drafts") return mark;
    const isListed = backend.isTheApps ? mark.drafts : (mark.pattern ?? mark.prints);
    const { tab = "", number } = mark;
    if (isListed || tab === thisTab || !(await isAlive(tab, number))) return mark;
    await new Promise((resolve) => setTimeout(resolve, LISTING_MILLISECONDS));
  }
  throw new Error("another tab has not finished clearing");
}

function finish(context: Context, given: Mark, isNew: boolean, key?: string): Promise<void> {
  const { deletions } = context;
  async function work(): Promise<void> {
    try {
      const mark = isNew ? given : await onceListed(context, given);
      if (!mark) return;
      if (deletions.stageOf(mark) === "drafts") await removeDrafts(context, mark, isNew);
      await removeCopies(context, mark, isNew, key);
      deletions.update(mark, undefined);
    } catch (error) {
      if (isNew) {
        given.tab = undefined; // Other tabs need not wait for this one's list any longer.
        deletions.update(given, deletions.stageOf(given));
      }
      throw asSaveError(error, "Not all was deleted");
    } finally {
      underway.delete(given.id);
    }
  }
  if (!underway.has(given.id)) underway.set(given.id, work());
  return underway.get(given.id) as Promise<void>;
}

/** Complete a new mark, so that other tabs and the next visit know what it means. */
async function publish(context: Context, mark: Mark, covers: (key: string) => boolean) {
  const { backend, deletions, copies, moves } = context;
  const { journal, storage } = backend;
  if (mark.pattern && deletions.isStored(mark)) return;
  const keys = [...(journal?.keys() ?? []), ...((await storage.keys?.()) ?? [])].filter(covers);
  const listed = (more: string[]) =>
    [...new Set([...keys, ...more.filter(covers)])].map(fingerprint);
  if (!mark.pattern) mark.prints = listed([]);
  // In a full localStorage, only the drafts can make room for the mark, and the tab may soon close.
  if (journal && !deletions.isStored(mark)) for (const key of keys) storage.removeItem(key);
  if (deletions.stageOf(mark) === "drafts") deletions.update(mark, "drafts");
  // The shelves may be slow to answer, so their keys are added once other tabs have heard.
  if (!mark.pattern) {
    mark.prints = listed([...(await copies.keys()), ...((await moves?.keys()) ?? [])]);
  }
}

async function removeDrafts(context: Context, mark: Mark, isNew: boolean): Promise<void> {
  const { backend, deletions, notices, moves } = context;
  const { storage } = backend;
  const covers = (key: string) => !isReserved(key) && deletions.covers(mark, key);
  // Once another tab has finished this deletion, what is stored belongs to the next user.
  const isDue = () => deletions.stageOf(mark) === "drafts";
  const storedKeys = async () => ((await storage.keys?.()) ?? []).filter(covers);

  if (isNew) await publish(context, mark, covers);
  await afterTurns(backend.scope, covers);
  // After this, another tab's save is either among the keys, or knows of the mark.
  await backend.journal?.catchUp();
  let keys = await storedKeys();
  await untilSwapped(async () => {
    let drafts = await Promise.all(
      keys.map(async (key) => ({ key, text: await textOrNothing(backend, key) })),
    );
    if (backend.isTheApps) {
      // By a later visit, the app's storage may hold work from another device or another user.
      const printOf = ({ key, text }: (typeof drafts)[number]) => fingerprint(key + text);
      const meant = new Set(isNew ? drafts.map(printOf) : mark.drafts);
      drafts = drafts.filter((draft) => meant.has(printOf(draft)));
      mark.drafts = [...meant];
      if (isNew && isDue()) deletions.update(mark, "drafts");
    }
    const removed = await Promise.all(
      drafts.map(({ key, text }) => removeText(context, key, text, isDue)),
    );
    keys = drafts.filter((_, index) => !removed[index]).map(({ key }) => key);
    return !keys.length || !isDue();
  });
  if (!isDue()) return;
  // The old keys are gone by now, apart from those that also hold a draft of another store.
  if (moves && (isNew || !backend.isTheApps)) {
    await Promise.all((await moves.keys()).filter(covers).map(moves.forget));
  }
  await notices.forget(covers);
  mark.drafts = undefined;
  deletions.update(mark, "copies");
}

async function removeCopies(
  context: Context,
  mark: Mark,
  isNew: boolean,
  key?: string,
): Promise<void> {
  const { backend, deletions, copies, notices } = context;
  const isMeant = (of: string, signIn: number) =>
    deletions.covers(mark, of) && !deletions.isAfter(mark, signIn);
  backend.journal?.forget(isMeant);
  if (key !== undefined) await notices.remove(key);
  // By a later visit, another device may have put copies of its own in the app's storage.
  await copies.remove(key, (copy) =>
    isNew ? isMeant(copy.key, copy.signIn) : deletions.isCopyDeleted(copy),
  );
  // A flag can outlive its copies, and its name has the draft's key in it.
  const flagged = key === undefined ? await copies.flaggedKeys() : [key];
  await Promise.all(flagged.filter((of) => deletions.covers(mark, of)).map(copies.conflicts));
}

async function removeText(
  { backend }: Context,
  key: string,
  text: string | null | undefined,
  isWanted: () => boolean,
) {
  if (text === undefined) {
    // What cannot be read cannot be compared, and must not block a sign-out for ever.
    if (isWanted()) await backend.storage.removeItem(key);
    return true;
  }
  return backend.writer(key)(null).commit(text, isWanted);
}
