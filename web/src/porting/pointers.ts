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
    // Neither an array's `length` nor an object's `constructor` is data, so they are not found.
    if (typeof value !== "object" || !value || !{}.propertyIsEnumerable.call(value, token)) return;
    value = (value as Holder)[token];
  }
  return value;
}

/** What JSON.stringify makes of a value before it looks inside. */
export function jsonOf(value: unknown, key: string | number = ""): unknown {
  const toJSON = (value as Holder | null | undefined)?.toJSON;
  return typeof toJSON === "function" ? toJSON.call(value, `${key}`) : value;
}

/** `given` with `value` at `tokens`. What is on the way is copied, or made if it is absent. */
export function withValue(given: unknown, [token, ...rest]: string[], value: unknown): unknown {
  if (token === undefined) return value;
  const root = jsonOf(given); // A copy of an instance would lose its class's `toJSON`.
  const child = withValue(get(root, [token]), rest, value);
  if (Array.isArray(root)) return Object.assign([...root], { [token]: child });
  return { ...(root as Holder), [token]: child };
}
