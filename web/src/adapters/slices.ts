// redux-persist's stored form: an object in which each slice, and `_persist`, is a JSON string.
import { createCodec } from "../storage/encoding.js";
import type { Encoding } from "../types.js";
import { exactEncoding, toText, toTree } from "./verbatim.js";

function mapSlices(text: string, change: (slice: string) => string): string {
  const slices = toTree(text, 1);
  if (!(slices instanceof Map && slices.has("_persist"))) throw new TypeError("It has no _persist");
  return toText(new Map([...slices].map(([key, slice]) => [key, change(slice as string)])));
}

function unquote(quoted: string): string {
  const slice: unknown = JSON.parse(quoted);
  if (typeof slice !== "string") throw new TypeError("The slice is not a string");
  JSON.parse(slice); // Pasted into the document, a broken slice could change its neighbours.
  return slice;
}

/** `outer` is the app's own encoding, if it has one, such as compression. */
export function sliceEncoding(outer: Partial<Encoding>): Encoding {
  const around = createCodec(outer);
  const slices = exactEncoding(
    (text) => mapSlices(text, JSON.stringify),
    (stored) => mapSlices(stored, unquote),
  );
  return {
    encode: (text) => around.encode(slices.encode(text)),
    decode: (stored) => slices.decode(around.decode(stored) as string),
  };
}
