// What the list of copies has to show: kept copies, and the drafts that were made of them.
import type { Copy, Store } from "../types.js";
import type { RecoveryOptions } from "./options.js";

/** One draft whose copies are listed, or without a key a whole store. */
export interface Scope {
  store: Store;
  key?: string;
  options: RecoveryOptions;
}

export interface Entry {
  id: string;
  scope: Scope;
  /** The key of the draft that this is compared with, and whose place it can take. */
  draftKey: string;
  /** A kept copy, or else the key of a draft in its own right. */
  source: Copy | string;
  /** Whether it is the draft that the listed one was copied from. */
  isMain?: boolean;
  /** For a separate draft: when the original that it was made from was kept, if that is known. */
  copiedAt?: number;
  /** For a separate draft: whether a newer release saved it. A copy says so itself. */
  isTooNew?: boolean;
  /** The store opens a too-new draft if the newer release changed nothing that matters. */
  opensAnyway?: boolean;
  /** A newer release's draft must still be there when that release returns. */
  isDraftTooNew: boolean;
}

/** Separate drafts come first, because the user has worked in them. Copies follow, newest first. */
export async function readEntries(scope: Scope): Promise<Entry[]> {
  const { store, key } = scope;
  const [copies, listed] = await Promise.all([store.copies(key), store.list(key)]);
  const tooNew = new Set(listed.filter(({ state }) => state === "too-new").map(({ key }) => key));
  const keptAt = new Map(copies.map(({ openedAs, savedAt }) => [openedAs, savedAt]));
  const entry = (id: string, source: Copy | string, draftKey: string) => ({
    id,
    scope,
    source,
    draftKey,
    isDraftTooNew: tooNew.has(draftKey),
  });
  const drafts = listed
    .filter((draft) => draft.state !== "missing")
    .filter((draft) => (key === undefined ? draft.copyOf : draft.key !== key))
    .map(async (draft) => ({
      ...entry(draft.key, draft.key, key ?? (draft.copyOf as string)),
      isTooNew: tooNew.has(draft.key),
      isMain: !draft.copyOf,
      copiedAt: keptAt.get(draft.key),
      opensAnyway: tooNew.has(draft.key) && (await store.open(draft.key)).status === "ready",
    }));
  return [...(await Promise.all(drafts)), ...copies.map((copy) => entry(copy.id, copy, copy.key))];
}
