export type Holder = Record<string, unknown>;

export function isObject(value: unknown): value is Holder {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function split(pointer: string): string[] {
  if (pointer && pointer[0] !== "/") throw new TypeError(`${pointer} is not a JSON Pointer`);
  return pointer
    .split("/")
    .slice(1)
    .map((token) => token.replaceAll("~1", "/").replaceAll("~0", "~"));
}

export function join(tokens: string[]): string {
  return tokens.map((token) => `/${token.replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");
}

export function get(value: unknown, tokens: string[]): unknown {
  for (const token of tokens) {
    // Enumerable and own: neither an array's `length` nor an object's `constructor` is data.
    if (typeof value !== "object" || !value || !{}.propertyIsEnumerable.call(value, token)) return;
    value = (value as Holder)[token];
  }
  return value;
}

/** `root` with `value` at `tokens`. What is on the way is copied, or made if it is absent. */
export function withValue(root: unknown, [token, ...rest]: string[], value: unknown): unknown {
  if (token === undefined) return value;
  const child = withValue(get(root, [token]), rest, value);
  if (Array.isArray(root)) return Object.assign([...root], { [token]: child });
  return { ...(root as Holder), [token]: child };
}
