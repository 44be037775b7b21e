// sessionStorage, IndexedDB and the app's own storage.
import type { DraftStorage } from "../types.js";
import type { Backend } from "./backend.js";
import { idbStorage } from "./idb.js";
import { RESERVED, webStorage } from "./web.js";

export function plainBackend(choice: "sessionStorage" | "indexedDB" | DraftStorage): Backend {
  const session = choice === "sessionStorage";
  const notes = webStorage(session ? choice : "localStorage");
  const storage: DraftStorage = session
    ? notes
    : choice === "indexedDB"
      ? idbStorage("drafts")
      : choice;
  const name = `${RESERVED}${storage.name ?? ""}`;
  let opened: BroadcastChannel | undefined;
  const channel = () => {
    opened ??= new BroadcastChannel(name);
    return opened;
  };

  async function swap(key: string, expected: string | null, next: string | null): Promise<boolean> {
    if (storage.swap) return storage.swap(key, expected, next);
    const compareThenWrite = async () => {
      if (((await storage.getItem(key)) ?? null) !== expected) return false;
      await (next === null ? storage.removeItem(key) : storage.setItem(key, next));
      return true;
    };
    const locks = session ? undefined : navigator.locks;
    return locks ? locks.request(`${name}:${key}`, compareThenWrite) : compareThenWrite();
  }

  return {
    storage,
    // What was meant to end with the tab must not outlive it as an original.
    shelves: session ? [notes] : [idbStorage("originals"), notes],
    notes,
    writer: (key) => (next) => ({
      abandon() {},
      async commit(expected) {
        const wrote = await swap(key, expected, next);
        if (wrote && !session) channel().postMessage(key);
        return wrote;
      },
    }),
    subscribe(listener) {
      const relay = ({ data }: MessageEvent) => listener(data);
      channel().addEventListener("message", relay);
      return () => channel().removeEventListener("message", relay);
    },
  };
}
