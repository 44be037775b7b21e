import { asSaveError, conflict } from "../errors.js";
import { inspect } from "../porting/domain.js";
import { fingerprint, isReserved } from "../storage/web.js";
import type { Copy, ListedDraft, Store, StoreOptions } from "../types.js";
import type { Context } from "./context.js";
import { allCopies, discardCopy } from "./copies.js";
import { open, settledText } from "./open.js";
import { createSlot } from "./slot.js";
import { savesData, upgrade, whenIdle } from "./upgrade.js";

/** A copy that was opened as a separate draft belongs to the store that its draft belongs to. */
const COPY_SUFFIX = /(~copy-[\w-]+)+$/;

export function createStore(context: Context, keys: StoreOptions["keys"]): Store {
  const { backend, domain, at, originals, notices } = context;

  function owns(key: string): boolean {
    const base = key.replace(COPY_SUFFIX, "");
    if (isReserved(key)) return false;
    // `search`, because `test` remembers its place in a global pattern.
    return typeof keys === "function" ? keys(base) : !keys || base.search(keys) >= 0;
  }

  function own(key: string): string {
    if (!owns(key)) throw new TypeError(`The key ${key} does not match this store's keys`);
    return key;
  }

  async function allKeys(): Promise<string[]> {
    // Guessing would treat the app's other data as drafts, and `clear` would delete it.
    if (!keys || !backend.storage.keys) {
      throw new TypeError("This needs createStore({ keys }), and a storage with keys()");
    }
    const found = [...(await backend.storage.keys()), ...(backend.journal?.keys() ?? [])];
    return [...new Set(found)].filter(owns).sort();
  }

  async function readAll(): Promise<[key: string, text: string | null][]> {
    const found = await allKeys();
    const journalled = new Set(backend.journal?.keys());
    const read = (key: string) =>
      journalled.has(key) ? settledText(context, key) : context.read(key);
    return Promise.all(found.map(async (key) => [key, await read(key)]));
  }

  /** Whatever is there, even if another tab is saving. */
  async function removeAnyText(key: string): Promise<void> {
    for (;;) {
      try {
        return await createSlot(context, key, await context.read(key)).remove();
      } catch (error) {
        if (asSaveError(error).reason !== "conflict") throw error;
      }
    }
  }

  /** What is kept beside one draft, or beside all of them. */
  async function forget(only?: string): Promise<void> {
    const isKey = only === undefined ? owns : (key: string) => key === only;
    backend.journal?.forget(isKey);
    backend.journal?.markDeletion(only); // Again, in case there was no room before.
    notices.forget(isKey);
    await originals.forget(isKey);
  }

  async function place(copy: Copy, key: string, replaced: string | null): Promise<void> {
    const slot = createSlot(context, key, replaced);
    slot.protect();
    await slot.save(copy.text);
    notices.forget((of) => of === key);
  }

  const store: Store = {
    open: async (key) => open(context, store, own(key)),
    export: async (key) => settledText(context, own(key)),
    copies: async (key) => allCopies(context, own(key)),
    discardCopy: (copy) => discardCopy(context, copy),
    subscribe: (listener) =>
      backend.subscribe((key) => (key === null || owns(key)) && listener(key)),

    async list() {
      const texts = await readAll();
      const conflicts = (await backend.journal?.conflicts()) ?? [];
      const listed = texts.map(
        ([key, text]): ListedDraft => ({
          key,
          state: text === null ? "missing" : inspect(domain, text, at).state,
          conflicts: conflicts.filter((copy) => copy.key === key).length,
        }),
      );
      return listed.filter((draft) => draft.state !== "missing" || draft.conflicts);
    },

    async discard(draft) {
      const key = own(typeof draft === "string" ? draft : draft.key);
      backend.journal?.markDeletion(key);
      if (typeof draft === "string") await removeAnyText(key);
      else await createSlot(context, key, draft.text).remove();
      await forget(key);
    },

    async clear() {
      context.clears++;
      backend.journal?.markDeletion();
      await Promise.all((await allKeys()).map(removeAnyText));
      await forget();
    },

    async openCopy(copy) {
      // Named after its text, so that asking twice returns to the work done in it.
      const key = `${own(copy.key)}~copy-${fingerprint(copy.text)}`;
      if ((await settledText(context, key)) === null) await place(copy, key, null);
      if (copy.kind === "conflict") await discardCopy(context, copy);
      return store.open(key);
    },

    async restore(copy) {
      const replaced = await settledText(context, own(copy.key));
      // After a rollback, the newer release's draft must still be there when it returns.
      if (replaced && inspect(domain, replaced, at).state === "too-new") throw conflict(copy.key);
      await place(copy, copy.key, replaced);
      if (copy.kind === "conflict") await discardCopy(context, copy);
      return store.open(copy.key);
    },

    async upgrade() {
      await whenIdle();
      originals.prune();
      if (savesData()) return [];
      const outdated = (await readAll()).filter(
        ([, text]) => text && inspect(domain, text, at).state === "outdated",
      );
      const done = await Promise.all(
        outdated.map(([key, text]) => upgrade(context, key, text as string)),
      );
      return outdated.filter((_, index) => done[index]).map(([key]) => key);
    },
  };
  return store;
}
