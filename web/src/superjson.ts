// The bundle's superjson.js.
import { fromTagged, TAG, toTagged } from "./adapters/type-tags.js";
import { exactEncoding } from "./adapters/verbatim.js";
import { valueViolation } from "./porting/json.js";
import { type Holder, isObject } from "./porting/pointers.js";
import { attempt } from "./storage/web.js";
import type { Encoding, Transform } from "./types.js";

/** The app's superjson, with the classes that it has registered. */
export interface Superjson {
  serialize(value: never): { json: unknown; meta?: { values?: unknown } };
  deserialize(serialized: never, options?: never): unknown;
}

/** Options for a store or an adapter, which then reads and writes superjson's text. */
export function withSuperjson(
  superjson: Superjson,
): Encoding & { replacer: Transform; reviver: Transform } {
  function replacer(this: Holder, key: string, json: unknown): unknown {
    const value = this[key];
    if (isPlain(value) || (value === undefined && !Array.isArray(this))) return json;
    const serialized = superjson.serialize(value as never);
    if (!serialized.meta?.values) return json;
    // What superjson cannot hold either, such as a Blob in a Set, is left for the store to refuse.
    if (valueViolation(serialized.json)) return serialized.json;
    return attempt(() => JSON.parse(toTagged(JSON.stringify(serialized)))) ?? value;
  }

  function reviver(_: string, json: unknown): unknown {
    // JSON.parse leaves a hole where an item is revived as undefined.
    if (Array.isArray(json)) return Array.from(json);
    if (!isObject(json) || !(TAG in json) || Object.keys(json).length !== 2) return json;
    const serialized = { json: json.value, meta: { values: [json[TAG]], v: 1 } };
    try {
      return superjson.deserialize(serialized as never, { inPlace: true } as never);
    } catch {
      return json; // A class that is not registered keeps its tag, and is saved again as it was.
    }
  }

  return { ...exactEncoding(fromTagged, toTagged), replacer, reviver };
}

/** Whether JSON holds the value as it is, leaving aside what is inside it. */
function isPlain(value: unknown): boolean {
  if (typeof value === "number") return Number.isFinite(value);
  if (typeof value !== "object") return typeof value === "string" || typeof value === "boolean";
  return !value || [Object.prototype, Array.prototype, null].includes(Object.getPrototypeOf(value));
}
