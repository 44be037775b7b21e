// Taking JSON text apart and putting it together again without changing a character of any value.
// JSON.parse would round long numbers, respell others, and move keys that look like numbers.
import { attempt } from "../storage/web.js";
import type { Encoding } from "../types.js";

/** An object, an array, or the text of a value that has not been taken apart. */
export type Tree = Map<string, Tree> | Tree[] | string;

/** Below `depth` levels, values stay text. This throws unless `text` is JSON. */
export function toTree(text: string, depth = Number.POSITIVE_INFINITY): Tree {
  JSON.parse(text);
  let place = 0;
  const marks = /[",:[\]{}]/g;

  /** The next mark of punctuation that is not inside a string. */
  function nextMark(): string | undefined {
    for (;;) {
      marks.lastIndex = place;
      const found = marks.exec(text);
      place = found ? marks.lastIndex : text.length + 1;
      if (found?.[0] !== '"') return found?.[0];
      while (text[place] !== '"') place += text[place] === "\\" ? 2 : 1;
      place++;
    }
  }

  /** Read a value, and the mark that follows it. */
  function read(level: number): Tree {
    const start = place;
    let mark = nextMark();
    if ((mark === "[" || mark === "{") && level < depth) {
      const tree = readMembers(mark === "{", level + 1);
      nextMark();
      return tree;
    }
    for (let open = 0; mark === "[" || mark === "{" || open; mark = nextMark()) {
      if (mark === "[" || mark === "{") open++;
      else if (mark === "]" || mark === "}") open--;
    }
    return text.slice(start, place - 1).trim();
  }

  function readMembers(isObject: boolean, level: number): Tree {
    const [object, array] = [new Map<string, Tree>(), [] as Tree[]];
    do {
      const first = read(level);
      if (first === "") break; // It has no members.
      if (isObject) object.set(JSON.parse(first as string), read(level));
      else array.push(first);
    } while (text[place - 1] === ",");
    return isObject ? object : array;
  }

  return read(0);
}

export function toText(tree: Tree): string {
  if (typeof tree === "string") return tree;
  if (Array.isArray(tree)) return `[${tree.map(toText).join(",")}]`;
  return `{${[...tree].map(([key, item]) => `${JSON.stringify(key)}:${toText(item)}`).join(",")}}`;
}

/** This marks a text that would otherwise be mistaken for the library's form, and unpacked. */
const AS_IT_IS = "portside:1:text:";

/**
 * The encoding for another library's stored form. `pack` and `unpack` throw on a text that is not
 * theirs. A store also encodes its own notes, so any text that would not come back exactly from
 * that form is stored as it is.
 */
export function exactEncoding(
  pack: (text: string) => string,
  unpack: (stored: string) => string,
): Encoding {
  function decode(stored: string): string {
    if (stored.startsWith(AS_IT_IS)) return stored.slice(AS_IT_IS.length);
    return attempt(() => unpack(stored)) ?? stored;
  }
  function encode(text: string): string {
    const packed = attempt(() => pack(text));
    if (packed !== undefined && decode(packed) === text) return packed;
    return decode(text) === text ? text : AS_IT_IS + text;
  }
  return { encode, decode };
}
