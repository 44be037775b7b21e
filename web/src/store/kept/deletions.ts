// Which sign-in a text belongs to. Each `clear` and `discard` leaves a numbered mark. A draft is
// opened under the highest number so far, and its saves and copies carry that number. Whatever has
// a lower number than a mark that covers its key is from before that deletion, and must not be
// written, kept or shown, even if a new draft has the same key by now.
import type { Backend } from "../../storage/backend.js";
import { attempt, fingerprint, RESERVED, randomId, type WebStorage } from "../../storage/web.js";
import type { DeleteListener } from "../../types.js";
import { draftKeyOf } from "../keys.js";

export interface Mark {
  id: string;
  number: number;
  scope: string;
  /** A store's `keys`, if that is a RegExp. */
  pattern?: [source: string, flags: string];
  /** The store's domain, if its `keys` is a function, which no other tab can call. */
  domain?: string;
  /** The fingerprints of the keys, for a `discard` or where there is no pattern. */
  prints?: string[];
  /** In the app's own storage: the fingerprints of the drafts, each with its key. */
  drafts?: string[];
}

/** What an unfinished deletion has yet to remove. After the drafts come their copies. */
export type Stage = "drafts" | "copies";

/** One opened draft's right to write to its key. */
export interface SignIn {
  key: string;
  number: number;
  /** `isAbsent` says whether the draft has no stored text, and is asked only if that matters. */
  isOver(isAbsent?: () => boolean): boolean;
}

const CLEARED = `${RESERVED}cleared`;
const DISCARDED = `${RESERVED}discarded`;
const UNFINISHED = `${RESERVED}unfinished:`;
/** Older marks are dropped past this many characters. Their work is long done. */
const MOST_CHARACTERS = 16_000;

/** Every mark that this page has seen, because the app may empty localStorage after `clear`. */
const seen = new Map<string, Mark>();
/** For the marks that this page made: exactly which keys each covers, and what is left to do. */
const made = new Map<string, { covers(key: string): boolean; stage?: Stage; isNoted?: boolean }>();
const finished = new Set<string>();
const printSets = new WeakMap<string[], Set<string>>();
const listeners = new Set<(mark: Mark) => void>();
let latest = 0;
let isListening = false;

/** The marks are words of the form `SUBJECT:JSON`. Portside 0.1 reads and writes bare words. */
function words(list: string | null): string[] {
  return list?.match(/\S+/g) ?? [];
}

function toMark(word: string): Mark | undefined {
  const start = word.indexOf(":{");
  return start < 0 ? undefined : attempt(() => JSON.parse(word.slice(start + 1)));
}

function toWord(mark: Mark, subject: string): string {
  const escaped = (space: string) => `\\u${space.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return `${subject}:${JSON.stringify(mark).replace(/\s/g, escaped)}`;
}

function remember(list: string | null): Mark[] {
  const marks = words(list).flatMap((word) => toMark(word) ?? []);
  for (const mark of marks) {
    if (!made.has(mark.id)) learn(mark);
  }
  return marks;
}

function learn(mark: Mark): void {
  // A mark without a pattern comes again once its tab has listed the keys.
  const isNews = !seen.has(mark.id) || seen.get(mark.id)?.prints?.length !== mark.prints?.length;
  seen.set(mark.id, mark);
  latest = Math.max(latest, mark.number);
  for (const listener of isNews ? listeners : []) listener(mark);
}

const lastRead = new Map<string, { list: string; marks: Mark[] }>();

function read(place: WebStorage) {
  const list = `${place.getItem(CLEARED) ?? ""} ${place.getItem(DISCARDED) ?? ""}`;
  let known = lastRead.get(place.name);
  if (known?.list !== list) {
    known = { list, marks: remember(list) };
    lastRead.set(place.name, known);
  }
  return known;
}

export type Deletions = ReturnType<typeof createDeletions>;

/** `successors` gives the keys that an old key moves to. */
export function createDeletions(
  { marks: place, scope }: Backend,
  domain: string,
  successors?: (key: string) => string[],
) {
  if (!isListening) {
    isListening = true;
    globalThis.addEventListener?.("storage", ({ key, newValue }) => {
      if (key === CLEARED || key === DISCARDED) remember(newValue);
    });
  }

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
    const unstored = [...made].filter(([, own]) => own.stage && !own.isNoted);
    return [...read(place).marks, ...unstored.map(([id]) => seen.get(id) as Mark)];
  }

  /** Store the mark as it is now, and what is left to do. This is tried again at each stage. */
  function update(mark: Mark, stage: Stage | undefined): void {
    const own = made.get(mark.id);
    // The stage goes first, so that no tab takes a new mark for a finished one.
    const isNoted = !!stage && !!attempt(() => [place.setItem(UNFINISHED + mark.id, stage)]);
    if (!isNoted) place.removeItem(UNFINISHED + mark.id);
    if (!own) return;
    const isDiscard = !mark.pattern && !mark.domain;
    const isStored = append(
      isDiscard ? DISCARDED : CLEARED,
      mark,
      isDiscard ? mark.prints?.[0] : "",
    );
    Object.assign(own, { stage, isNoted: isNoted && isStored });
    // After a sign-out, not even the fingerprints of the discarded keys stay behind.
    if (!isDiscard && !stage && !remember(place.getItem(DISCARDED)).some(stageOf)) {
      place.removeItem(DISCARDED);
    }
  }

  function append(name: string, mark: Mark, subject = ""): boolean {
    const word = toWord(mark, subject);
    let room = MOST_CHARACTERS - word.length;
    const others = words(place.getItem(name))
      .reverse()
      .filter((other) => {
        const old = toMark(other);
        if (old?.id === mark.id) return false;
        room -= other.length;
        const isRepeated =
          mark.pattern && `${[old?.scope, old?.pattern]}` === `${[scope, mark.pattern]}`;
        return (
          (room >= 0 && !(isRepeated && (old as Mark).number < mark.number)) ||
          (old && stageOf(old))
        );
      });
    return !!attempt(() => [place.setItem(name, [...others.reverse(), word].join(" "))]);
  }

  return {
    covers,
    stageOf,
    update,
    unfinished: () => inForce().filter((mark) => mark.scope === scope && stageOf(mark)),

    /** From this moment, the keys that `matches` picks belong to a new sign-in. */
    mark(what: Partial<Mark>, matches: (key: string) => boolean, stage: Stage): Mark {
      read(place);
      // The time keeps the numbers rising even if the earlier marks have been wiped.
      const mark = { ...what, id: randomId(), number: Math.max(Date.now(), latest + 1), scope };
      made.set(mark.id, { covers: matches });
      learn(mark);
      update(mark, stage);
      return mark;
    },

    onDelete(listener: DeleteListener): () => void {
      read(place); // The marks that are there already are no news.
      // The listener runs apart from our work, so that one which throws cannot stop a sign-out.
      const relay = (mark: Mark) => {
        const by = mark.pattern || mark.domain ? "clear" : "discard";
        queueMicrotask(() => listener((key) => covers(mark, key), by));
      };
      listeners.add(relay);
      return () => listeners.delete(relay);
    },

    /** For a stored save or copy, which any tab may have made. */
    isDeleted(key: string, signIn: number, isAbsent?: () => boolean): boolean {
      return inForce().some((mark) => mark.number > signIn && covers(mark, key, isAbsent));
    },

    /** The same for a copy that the app holds, which outlives the wiping of the stored marks. */
    hasEnded(key: string, signIn: number): boolean {
      read(place);
      return [...seen.values()].some((mark) => mark.number > signIn && covers(mark, key));
    },

    /** Whether `signIn` was given out after the mark, rather than by a clock that was ahead. */
    isAfter: (mark: Mark, signIn: number) => signIn >= mark.number && signIn <= latest,

    /** Call this before reading the draft. */
    signIn(key: string): SignIn {
      const opened = read(place).list;
      const number = latest;
      let isOver = false;

      function check(isAbsent?: () => boolean): boolean {
        const { list } = read(place);
        const isNewer = (mark: Mark) => mark.number > number && covers(mark, key, isAbsent);
        if (latest > number && [...seen.values()].some(isNewer)) return true;
        // A bare word has no number, so all that shows whom it meant is that the text is gone.
        const isBare = (word: string) =>
          !toMark(word) &&
          (!word.includes(":") || word.startsWith(`${fingerprint(key)}:`)) &&
          !opened.includes(word);
        return list !== opened && words(list).some(isBare) && !!isAbsent?.();
      }

      return {
        key,
        number,
        isOver(isAbsent) {
          isOver ||= check(isAbsent);
          return isOver;
        },
      };
    },
  };
}
