// The one owner of kept copies. Nothing else puts a text on a shelf, or takes one off it.
import type { Backend, Entry, Losses } from "../../storage/backend.js";
import { isTimeout } from "../../storage/idb.js";
import { isAlive, thisTab } from "../../storage/tabs.js";
import { fingerprint, succeeds } from "../../storage/web.js";
import type { Reason } from "../../types.js";
import { separateKey } from "../keys.js";
import type { Deletions, SignIn } from "./deletions.js";
import { createFlags, storeOwedFlags } from "./flags.js";
import { kindOf, type Label, toName } from "./labels.js";
import { duplicates, expired, identityOf } from "./retention.js";
import { hold, type Kept, survey } from "./shelves.js";

/** Tidying waits this long, so that it runs once for a burst of writes and delays none of them. */
const TIDY_DELAY = 200;
const TIDY_INTERVAL = 3600 * 1000;

/** The conflict copies that this tab made, even if another tab's equal copy stands in for one. */
const madeHere = new Set<string>();

const isConflict = (copy: Label) => kindOf(copy) === "conflict";
const removeAll = (copies: Kept[]) => Promise.all(copies.map((copy) => copy.remove()));

/** Where a conflict copy comes from, if not from this tab at this moment. */
interface Origin {
  entry?: Entry;
  savedAt?: number;
  tab?: string;
  /** Whether a later save of the same opened draft will delete it. */
  isProvisional?: boolean;
}

export type Copies = ReturnType<typeof createCopies>;

/** Without `matches`, the store's keys are those that it has been asked about. */
export function createCopies(
  backend: Backend,
  deletions: Deletions,
  matches?: (key: string) => boolean,
) {
  const asked = new Set<string>();
  // Another store's copies may need another `decode`, so only this store's are ever moved.
  const owns = (key: string) => matches?.(key) ?? asked.has(key);
  const { scope, shelves, storage } = backend;
  const flags = createFlags(backend);
  let timer: ReturnType<typeof setTimeout> | undefined;
  let lastTidied = Number.NEGATIVE_INFINITY;
  let hasUnstored = false;

  function labelOf(signIn: SignIn, text: string, reason: Reason, more: Partial<Label>): Label {
    const { key, number } = signIn;
    const [print, size, savedAt] = [fingerprint(text), text.length, Date.now()];
    return { scope, key, print, size, savedAt, signIn: number, reason, losses: [], ...more };
  }

  /** Says whether one of the first `count` shelves took the text. */
  async function shelve(name: string, text: string, count: number, isOver: () => boolean) {
    for (const shelf of shelves.slice(0, count)) {
      if (isOver()) return false;
      if (!(await succeeds(() => shelf.setItem(name, text)))) continue;
      if (!isOver()) return true;
      // The user signed out meanwhile, and `clear` may have emptied this shelf already.
      await succeeds(() => shelf.removeItem(name));
    }
    return false;
  }

  /** Move a copy to the first shelf. One that is only in this page may go to any. */
  async function improve(copy: Kept): Promise<boolean> {
    const text = await copy.read();
    const isOver = () => deletions.isCopyDeleted(copy);
    const count = copy.persisted ? 1 : shelves.length;
    if (text === null || !(await shelve(toName(copy), text, count, isOver))) return false;
    if (isConflict(copy)) await flags.raise(copy.key);
    await copy.remove();
    return true;
  }

  /** Says which drafts are stored. It looks only if some of the copies could expire at all. */
  async function draftsOf(copies: Kept[]): Promise<(key: string) => boolean> {
    const atRisk = expired(copies, () => false, Date.now()).length ? copies : [];
    const wanted = new Set(atRisk.flatMap((copy) => [copy.key, separateKey(copy)]));
    const stored = new Set(wanted.size ? await storage.keys?.() : []);
    for (const key of storage.keys ? [] : wanted) {
      if ((await storage.getItem(key)) !== null) stored.add(key);
    }
    return (key) => stored.has(key);
  }

  /** Delete what may go, move the rest to the best shelf, and give it, the newest first. */
  async function tidy(key?: string, mayMove = true): Promise<{ copies: Kept[]; error: unknown }> {
    if (key !== undefined) asked.add(key);
    const { copies: found, error } = await survey(backend, key);
    const staying = new Set(found);
    const drop = (copies: Kept[]) => copies.filter((copy) => staying.delete(copy));
    const going = [
      ...drop(found.filter((copy) => deletions.isCopyDeleted(copy))),
      ...drop(duplicates([...staying])),
    ];
    // Two of an app's storages may have one name, so a copy in the browser may be the other's.
    const isElsewhere = (copy: Kept) => backend.isTheApps && (copy.rank > 0 || !backend.former);
    const judged = [...staying].filter((copy) => !isElsewhere(copy) || owns(copy.key));
    const hasDraft = await draftsOf(judged).catch(() => () => true);
    going.push(...drop(expired(judged, hasDraft, Date.now())));
    await succeeds(() => removeAll(going));

    const copies = [...staying].sort((left, right) => right.savedAt - left.savedAt);
    const misplaced = copies.filter((copy) => mayMove && copy.rank > 0 && owns(copy.key));
    const moved = await Promise.all(misplaced.map((copy) => improve(copy).catch(() => false)));
    if (moved.includes(true)) return tidy(key, false);
    hasUnstored ||= copies.some(({ persisted }) => !persisted);
    for (const of of new Set(copies.filter(isConflict).map((copy) => copy.key))) {
      if (!(await flags.isStored(of))) await flags.raise(of);
    }
    if (key === undefined && !error) await flags.markComplete();
    const shown = new Set<string>();
    const isFirst = (copy: Kept) => !shown.has(identityOf(copy)) && shown.add(identityOf(copy));
    return { copies: copies.filter(isFirst), error };
  }

  function tidySoon(): void {
    clearTimeout(timer);
    [lastTidied, hasUnstored] = [Date.now(), false];
    timer = setTimeout(() => succeeds(tidy), TIDY_DELAY);
  }

  /** Take the flag down if the draft has no conflict copy left. */
  async function checkFlag(key: string): Promise<void> {
    const mayHaveOne = async () => {
      const { copies, error } = await survey(backend, key);
      return !!error || copies.some(isConflict);
    };
    if (!(await flags.isRaised(key)) || (await mayHaveOne())) return;
    await flags.lower(key);
    // Another tab may have shelved one in between.
    if (await mayHaveOne()) await flags.raise(key);
  }

  /** Delete the matching copies of one draft, or of all. Rejects unless every one is gone. */
  async function remove(key: string | undefined, matches: (copy: Kept) => boolean): Promise<void> {
    const { copies, error } = await survey(backend, key);
    const going = copies.filter(matches);
    await removeAll(going);
    if (error) throw error;
    await Promise.all(
      [...new Set(going.filter(isConflict).map((copy) => copy.key))].map(checkFlag),
    );
  }

  return {
    remove,
    async flaggedKeys(): Promise<string[]> {
      if (flags.areIncomplete()) await tidy();
      return flags.keys();
    },
    keys: async () => (await survey(backend)).copies.map(({ key }) => key),

    /** Keep the text that an upgrade is about to replace. Says whether it is safe now. */
    async keepUpgraded(signIn: SignIn, text: string, result: string, losses?: Losses) {
      const more = { losses: losses?.prints ?? [], result: fingerprint(result) };
      const name = toName(labelOf(signIn, text, losses?.reason ?? "upgrade", more));
      tidySoon();
      return shelve(name, text, 1, signIn.isOver);
    },

    /** Keep a text that holds something unique, unless a copy holds that already. */
    async keepOriginal(signIn: SignIn, text: string, losses: Losses, count = shelves.length) {
      const { copies } = await survey(backend, signIn.key);
      const alive = copies.filter((copy) => !isConflict(copy) && !deletions.isCopyDeleted(copy));
      const held = new Set(alive.flatMap((copy) => copy.losses));
      if (losses.prints.every((print) => held.has(print))) return true;
      const name = toName(labelOf(signIn, text, losses.reason, { losses: losses.prints }));
      tidySoon();
      return shelve(name, text, count, signIn.isOver);
    },

    /** Keep an edit that could not be saved. `entry` is dropped once a shelf has the text. */
    async keepConflict(
      signIn: SignIn,
      text: string,
      reason: Reason,
      { entry, savedAt = Date.now(), tab = thisTab, isProvisional }: Origin = {},
    ): Promise<Kept | undefined> {
      const label = labelOf(signIn, text, reason, { savedAt, tab });
      // Of two equal copies, the one that holds a loss stays, so no later save can take it along.
      if (!isProvisional) label.losses.push(label.print);
      if (tab === thisTab) madeHere.add(identityOf(label));
      hold(label, text, entry);
      const { copies } = await tidy(signIn.key);
      if (!signIn.isOver()) return copies.find((copy) => identityOf(copy) === identityOf(label));
      await succeeds(() => remove(signIn.key, ({ name }) => name === toName(label)));
    },

    /** Every copy of one draft, or of the whole store. */
    async list(key?: string): Promise<Kept[]> {
      if (key !== undefined) asked.add(key);
      const { copies, error } = await tidy();
      // A shelf that is only busy will answer later. One that fails must not hide the others.
      if (isTimeout(error)) throw error;
      return copies.filter((copy) => (key === undefined ? owns(copy.key) : copy.key === key));
    },

    /** The conflict copies to offer. Another tab that is still open offers its own. */
    async conflicts(key: string): Promise<Kept[]> {
      asked.add(key);
      if (!flags.areIncomplete() && !(await flags.isRaised(key))) return [];
      const conflicts = (await tidy(key)).copies.filter(isConflict);
      if (!conflicts.length) await succeeds(() => checkFlag(key));
      const answers = new Map<string, Promise<boolean>>();
      const isElsewhere = await Promise.all(
        conflicts.map((copy) => {
          const { tab = "", savedAt } = copy;
          if (madeHere.has(identityOf(copy))) return false;
          if (!answers.has(tab)) answers.set(tab, isAlive(tab, savedAt));
          return answers.get(tab);
        }),
      );
      return conflicts.filter((_, index) => !isElsewhere[index]);
    },

    /** Call after each open and save, so that copies expire, and use any room that has returned. */
    maintain(): void {
      storeOwedFlags();
      const isDue = Math.abs(Date.now() - lastTidied) > TIDY_INTERVAL;
      if (hasUnstored || (isDue && backend.mayHoldCopies())) tidySoon();
    },
  };
}
