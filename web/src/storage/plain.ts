// The storages that have no journal: sessionStorage, IndexedDB and the app's own.
import type { DraftStorage } from "../types.js";
import type { Backend } from "./backend.js";
import { type Codec, encoded } from "./encoding.js";
import { idbStorage } from "./idb.js";
import { ownPlace, ownStorage } from "./own.js";
import { idbShelf, wasShelfUsed } from "./shelf.js";
import { openChannel, RESERVED, webPlace, webStorage } from "./web.js";

type Choice = "sessionStorage" | "indexedDB" | DraftStorage;

export function plainBackend(choice: Choice, codec: Codec): Backend {
  const isSession = choice === "sessionStorage";
  const isTheApps = typeof choice !== "string";
  const raw: DraftStorage = isTheApps
    ? ownStorage(choice)
    : isSession
      ? webStorage(choice)
      : idbStorage("drafts");
  const scope = raw.name ?? "";
  const marks = webPlace(isSession ? choice : "localStorage");
  const news = createChannel(RESERVED + scope);

  async function swap(key: string, expected: string | null, next: string | null): Promise<boolean> {
    if (raw.swap) return raw.swap(key, expected, next);
    const compareThenWrite = async () => {
      if ((await raw.getItem(key)) !== expected) return false;
      await (next === null ? raw.removeItem(key) : raw.setItem(key, next));
      return true;
    };
    const locks = isSession ? undefined : globalThis.navigator?.locks;
    return locks
      ? locks.request(`${RESERVED}${scope}:${key}`, compareThenWrite)
      : compareThenWrite();
  }

  /** Encryption gives another result each time, so the texts are compared once they are decoded. */
  async function swapTexts(key: string, expected: string | null, next: string | null) {
    // An app's `swap` may well say no when it is asked to remove what is not there.
    if (expected === null && next === null) return (await raw.getItem(key)) === null;
    const found = codec.changesText ? await raw.getItem(key) : expected;
    if (codec.decode(found) !== expected) return false;
    return swap(key, found, next === null ? null : codec.encode(next));
  }

  function places(): Pick<Backend, "shelves" | "notes" | "former" | "mayHoldCopies"> {
    const notes = encoded(marks, codec);
    // What was meant to end with the tab must not outlive it as a copy.
    if (isSession) return { shelves: [notes], notes, mayHoldCopies: () => true };
    const inBrowser = { shelves: [encoded(idbShelf(), codec), notes], notes };
    if (!isTheApps || choice.keepCopiesInBrowser) {
      return { ...inBrowser, mayHoldCopies: wasShelfUsed };
    }
    const inside = encoded(ownPlace(raw, swap), codec);
    return {
      shelves: [inside],
      notes: inside,
      former: inBrowser,
      mayHoldCopies: () => true,
    };
  }

  return {
    storage: encoded(raw, codec),
    scope,
    isTheApps,
    marks,
    ...places(),
    writer: (key) => (next) => ({
      abandon: () => undefined,
      async commit(expected, isWanted) {
        if (!isWanted() || !(await swapTexts(key, expected, next))) return false;
        // A `clear` that began meanwhile may have listed the keys before this new one was there.
        const isTooLate = expected === null && !isWanted();
        if (isTooLate) await swapTexts(key, next, null);
        if (!isSession) news.post(key);
        return !isTooLate;
      },
    }),
    subscribe: news.subscribe,
  };
}

function createChannel(name: string) {
  let opened: BroadcastChannel | undefined;
  const channel = () => {
    opened ??= openChannel(name);
    return opened;
  };
  return {
    post: (key: string) => channel().postMessage(key),
    subscribe(listener: (key: string) => void) {
      const relay = ({ data }: MessageEvent) => listener(data);
      channel().addEventListener("message", relay);
      return () => channel().removeEventListener("message", relay);
    },
  };
}
