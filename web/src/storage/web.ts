/** Our own keys start with this. The number is the version of their format. */
export const RESERVED = "portside:1:";

export function isReserved(key: string): boolean {
  return /^portside:\d+:/.test(key);
}

/** localStorage or sessionStorage, looked up on each use because the getter itself can throw. */
export function webStorage(name: "localStorage" | "sessionStorage") {
  return {
    name,
    getItem: (key: string) => globalThis[name].getItem(key),
    setItem: (key: string, text: string) => globalThis[name].setItem(key, text),
    removeItem: (key: string) => globalThis[name].removeItem(key),
    keys: () => Object.keys(globalThis[name]),
  };
}

export type WebStorage = ReturnType<typeof webStorage>;

/** For a write that is worth trying, and that nothing depends on. Undefined if it threw. */
export function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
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
