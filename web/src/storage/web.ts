/** Our own keys start with this. The number is the version of their format. */
export const RESERVED = "portside:1:";

export function isReserved(key: string): boolean {
  return /^portside:\d+:/.test(key);
}

type Name = "localStorage" | "sessionStorage";

/** localStorage or sessionStorage, looked up on each use because the getter itself can throw. */
export function webStorage(name: Name) {
  return {
    name,
    getItem: (key: string) => globalThis[name].getItem(key),
    setItem: (key: string, text: string) => globalThis[name].setItem(key, text),
    removeItem: (key: string) => globalThis[name].removeItem(key),
    keys: () => Object.keys(globalThis[name]),
  };
}

export type WebStorage = ReturnType<typeof webStorage>;

/** The same, for our own keys. A storage that is blocked holds none, so only `setItem` throws. */
export function webPlace(name: Name): WebStorage {
  const storage = webStorage(name);
  return {
    ...storage,
    getItem: (key) => attempt(() => storage.getItem(key)) ?? null,
    removeItem: (key) => attempt(() => storage.removeItem(key)),
    keys: () => attempt(storage.keys) ?? [],
  };
}

/** Gives undefined if the action throws. */
export function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/** Says whether a write worked, for one that may fail because the storage is full or blocked. */
export async function succeeds(write: () => unknown): Promise<boolean> {
  try {
    await write();
    return true;
  } catch {
    return false;
  }
}

export function openChannel(name: string): BroadcastChannel {
  const channel: BroadcastChannel & { unref?(): void } = new BroadcastChannel(name);
  channel.unref?.(); // In Node, an open channel would keep the process from exiting.
  return channel;
}

export function randomId(): string {
  return Math.random().toString(36).slice(2);
}

/** Tells texts apart. It is no defence against forgery, and needs no secure context. */
export function fingerprint(text: string | null): string {
  if (text === null) return "";
  let low = 0x811c9dc5;
  let high = 0x9e3779b9;
  for (let index = 0; index < text.length; index++) {
    low = Math.imul(low ^ text.charCodeAt(index), 0x01000193);
    high = Math.imul(high ^ low, 0x85ebca6b);
    high ^= high >>> 15;
  }
  return [text.length, low >>> 0, high >>> 0].map((part) => part.toString(36)).join("-");
}
