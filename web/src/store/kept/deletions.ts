// Which sign-in a text belongs to. Each `clear` and `discard` leaves a numbered mark. A draft is
// opened under the highest number so far, and its saves and copies carry that number. Whatever has
// a lower number than a mark that covers its key is from before that deletion, and must not be
// written, kept or shown, even if a new draft has the same key by now.
import type { Backend } from "../../storage/backend.js";
import { attempt, fingerprint, RESERVED, randomId } from "../../storage/web.js";
import type { DeleteListener } from "../../types.js";
import { draftKeyOf } from "../keys.js";
import type { Label } from "./labels.js";
import {
  dropDiscards,
  hasBareMark,
  heard,
  isDiscard,
  learn,
  listeners,
  listenToOtherTabs,
  type Mark,
  readMarks,
  storeMark,
} from "./marks.js";

export type { Mark };

/** What an unfinished deletion has yet to remove. After the drafts come their copies. */
export type Stage = "drafts" | "copies";

/** One opened draft's right to write to its key. */
export interface SignIn {
  key: string;
  number: number;
  /** `isAbsent` says whether the draft has no stored text, and is asked only if that matters. */
  isOver(isAbsent?: () => boolean): boolean;
}

const UNFINISHED = `${RESERVED}unfinished:`;

/** For the marks that this page made: exactly which keys each covers, and what is left to do. */
const made = new Map<
  string,
  { mark: Mark; covers(key: string): boolean; stage?: Stage; isNoted?: boolean }
>();
const finished = new Set<string>();
const printSets = new WeakMap<string[], Set<string>>();

export type Deletions = ReturnType<typeof createDeletions>;

/** `successors` gives the keys that an old key moves to. */
export function createDeletions(
  { marks: place, scope, isTheApps }: Backend,
  domain: string,
  successors?: (key: string) => string[],
) {
  listenToOtherTabs();

  function covers(mark: Mark, key: string, isAbsent?: () => boolean): boolean {
    if (mark.scope !== scope) return false;
    // An old key goes with the drafts that it moves to, even if the store's `keys` match it too.
    const next = successors?.(key);
    if (next?.length) return next.every((one) => covers(mark, one));
    const own = made.get(mark.id);
    if (own) return own.covers(key);
    if (mark.pattern) return draftKeyOf(key).search(new RegExp(...mark.pattern)) >= 0;
    const { prints = [] } = mark;
    if (!printSets.has(prints)) printSets.set(prints, new Set(prints));
    if (printSets.get(prints)?.has(fingerprint(key))) return true;
    // The other tab could not list a draft that was not stored, so it may have meant this one.
    return mark.domain === domain && !!isAbsent?.();
  }

  function stageOf({ id }: Mark): Stage | undefined {
    const own = made.get(id);
    if (own && !own.isNoted) return own.stage;
    const stage = finished.has(id) ? null : (place.getItem(UNFINISHED + id) as Stage | null);
    if (!stage) finished.add(id);
    return stage ?? undefined;
  }

  /** The marks that every tab can see, and those that this page has had no room to store. */
  function inForce(): Mark[] {
    const unstored = [...made.values()].filter(({ stage, isNoted }) => stage && !isNoted);
    return [...readMarks(place).marks, ...unstored.map(({ mark }) => mark)];
  }

  function isDeleted(key: string, signIn: number, isAbsent?: () => boolean): boolean {
    return inForce().some((mark) => mark.number > signIn && covers(mark, key, isAbsent));
  }

  /** This also counts the marks that this page heard of, and that have been wiped since. */
  function hasEnded(key: string, signIn: number, isAbsent?: () => boolean): boolean {
    readMarks(place);
    const isLater = (mark: Mark) => mark.number > signIn && covers(mark, key, isAbsent);
    return heard.latest > signIn && [...heard.marks.values()].some(isLater);
  }

  /** Store the mark as it is now, and what is left to do. This is tried again at each stage. */
  function update(mark: Mark, stage: Stage | undefined): void {
    const own = made.get(mark.id);
    // The stage goes first, so that no tab takes a new mark for a finished one.
    const isNoted = !!stage && !!attempt(() => [place.setItem(UNFINISHED + mark.id, stage)]);
    if (!isNoted) place.removeItem(UNFINISHED + mark.id);
    if (!own) return;
    const isStored = storeMark(place, mark, stageOf);
    Object.assign(own, { stage, isNoted: isNoted && isStored });
    if (!stage && !isDiscard(mark)) dropDiscards(place, stageOf);
  }

  return {
    covers,
    stageOf,
    update,
    unfinished: () => inForce().filter((mark) => mark.scope === scope && stageOf(mark)),

    /** From this moment, the keys that `matches` picks belong to a new sign-in. */
    mark(what: Partial<Mark>, matches: (key: string) => boolean, stage: Stage): Mark {
      readMarks(place);
      // The time keeps the numbers rising even if the earlier marks have been wiped.
      const mark = {
        ...what,
        id: randomId(),
        number: Math.max(Date.now(), heard.latest + 1),
        scope,
      };
      made.set(mark.id, { mark, covers: matches });
      learn(mark);
      update(mark, stage);
      return mark;
    },

    onDelete(listener: DeleteListener): () => void {
      readMarks(place); // The marks that are there already are no news.
      // The listener runs apart from our work, so that one which throws cannot stop a sign-out.
      const relay = (mark: Mark) => {
        const by = isDiscard(mark) ? "discard" : "clear";
        queueMicrotask(() => listener((key) => covers(mark, key), by));
      };
      listeners.add(relay);
      return () => listeners.delete(relay);
    },

    /** For a stored save or copy, which any tab may have made. */
    isDeleted,

    isCopyDeleted({ key, signIn, savedAt }: Label): boolean {
      // Other devices share the app's storage but not our marks, and nor does a tab that opened
      // after localStorage was emptied. Only a copy's time shows that such a one is newer.
      const byTime = Math.max(signIn, savedAt);
      return isDeleted(key, isTheApps ? byTime : signIn) || hasEnded(key, byTime);
    },

    /** Whether the mark is where the next visit will find it. */
    isStored: ({ id }: Mark) => !!made.get(id)?.isNoted,

    /** Whether `signIn` was given out after the mark, rather than by a clock that was ahead. */
    isAfter: (mark: Mark, signIn: number) => signIn >= mark.number && signIn <= heard.latest,

    /** Call this before reading the draft. */
    signIn(key: string): SignIn {
      const { list } = readMarks(place);
      const number = heard.latest;
      let isOver = false;
      return {
        key,
        number,
        isOver(isAbsent) {
          const now = readMarks(place).list;
          if (isOver || (now === list && heard.latest === number)) return isOver;
          // A bare mark has no number, so all that shows whom it meant is that the text is gone.
          isOver =
            hasEnded(key, number, isAbsent) || (hasBareMark(key, list, now) && !!isAbsent?.());
          return isOver;
        },
      };
    },
  };
}
