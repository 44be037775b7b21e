// How this tab hears that another tab's save has changed a draft in localStorage.
import type { ChangeListener } from "../../types.js";

const relays = new Set<ChangeListener>();

export function subscribe(listener: ChangeListener): () => void {
  // The listener runs apart from our work, so that one which throws cannot fail an open.
  const relay: ChangeListener = (key) => queueMicrotask(() => listener(key));
  const onStorage = (event: StorageEvent) =>
    event.storageArea === localStorage && listener(event.key);
  relays.add(relay);
  globalThis.addEventListener?.("storage", onStorage);
  return () => {
    relays.delete(relay);
    globalThis.removeEventListener?.("storage", onStorage);
  };
}

/** A tab gets no storage event for its own writes, even for one that finishes another tab's save. */
export function reportReplayed(key: string): void {
  for (const relay of relays) relay(key);
}
