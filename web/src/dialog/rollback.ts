// What the dialog knows about a draft that a newer release saved.
import type { PortingTooNewError } from "../errors.js";
import { attempt, RESERVED } from "../storage/web.js";
import type { Copy, Draft, FailedDraft, Store } from "../types.js";

/** For each store, the separate drafts that were opened in a too-new draft's place without asking. */
const standIns = new WeakMap<object, Set<string>>();

export function isStandIn({ store, key }: { store: object; key: string }): boolean {
  return !!standIns.get(store)?.has(key);
}

/** The newest original that this release may be able to open. `copies` has the newest first. */
export function earlierCopy(copies: Copy[], text: string | null): Copy | undefined {
  return copies.find(
    (copy) =>
      copy.kind === "original" && !copy.tooNew && copy.text !== text && copy.reason !== "salvage",
  );
}

/** The separate draft in which the user went on working, if they chose that on an earlier visit. */
export async function chosenEarlierCopy<T, D>(
  store: Store<T, D>,
  { key, text, status }: FailedDraft<T, D>,
): Promise<Draft<T, D> | undefined> {
  if (status !== "too-new") return;
  const chosen = earlierCopy(await store.copies(key).catch(() => []), text)?.openedAs;
  if (chosen === undefined) return;
  const draft = await store.open(chosen);
  // The newer release may have come back, saved this draft too, and been rolled back again.
  if (draft.status === "too-new") return chosenEarlierCopy(store, draft);
  if (draft.status === "missing") return;
  standIns.set(store, (standIns.get(store) ?? new Set<string>()).add(chosen));
  return draft;
}

/** Whether this tab met the same two versions before the page was last loaded. */
export function hasReloadFailed({ error }: { error: Error }): boolean {
  const { domain, claimedVersion, currentVersion } = error as PortingTooNewError;
  const name = `${RESERVED}too-new:${JSON.stringify([domain, claimedVersion, currentVersion])}`;
  const thisLoad = String(performance.timeOrigin);
  const firstLoad = attempt(() => sessionStorage.getItem(name));
  if (!firstLoad) attempt(() => sessionStorage.setItem(name, thisLoad));
  return !!firstLoad && firstLoad !== thisLoad;
}
