// An app's `encode` and `decode`, such as compression. Everything above this file sees plain text.
import type { Encoding } from "../types.js";
import type { Place } from "./backend.js";
import { attempt } from "./web.js";

export interface Codec {
  changesText: boolean;
  encode(text: string): string;
  decode(stored: string | null): string | null;
}

export function createCodec({ encode, decode }: Partial<Encoding>): Codec {
  if (!encode && !decode) {
    return { changesText: false, encode: (text) => text, decode: (stored) => stored };
  }
  if (!encode || !decode) throw new TypeError("A store needs both encode and decode, or neither");
  // Every save compares what is stored with what it last wrote, and decoding that would be slow.
  let recent: [stored: string, text: string][] = [];
  function remember(stored: string, text: string): void {
    recent = [[stored, text], ...recent.slice(0, 2)];
  }
  return {
    changesText: true,
    encode(text) {
      const stored = checked("encode", encode(text));
      remember(stored, text);
      return stored;
    },
    decode(stored) {
      if (stored === null) return null;
      const known = recent.find(([candidate]) => candidate === stored);
      // A text that does not decode is left as it is. It is then either a draft from before the
      // app had an encoding, or an invalid one that the user can download. It is never missing.
      const text = known?.[1] ?? checked("decode", attempt(() => decode(stored)) || stored);
      if (!known) remember(stored, text);
      return text;
    },
  };
}

function checked(name: string, result: unknown): string {
  if (typeof result === "string") return result;
  throw new TypeError(`${name} must return a string at once. For promises, use your own storage`);
}

export function encoded<P extends Omit<Place, "keys">>(place: P, codec: Codec): P {
  if (!codec.changesText) return place;
  return {
    ...place,
    getItem: async (name: string) => codec.decode(await place.getItem(name)),
    setItem: (name: string, text: string) => place.setItem(name, codec.encode(text)),
  };
}
