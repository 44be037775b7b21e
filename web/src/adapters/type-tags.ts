// superjson lists the types of a document's values by their paths, apart from the values, where a
// porter that moves a value would leave its type behind. Here each type is a tag around its value:
// {"$superjson:1": "Date", "value": "2030-01-01T00:00:00.000Z"}.
import { type Tree, toText, toTree } from "./verbatim.js";

/** Porters, fixtures and downloads hold these tags, so the name ends in the version of their form. */
export const TAG = "$superjson:1";

/** superjson's annotation of one value: its type with those inside it, or only those inside it. */
type Types = [type: unknown, inside?: Inside] | Inside;
type Inside = { [path: string]: Types };

interface Meta {
  values?: Types;
  referentialEqualities?: Record<string, string[]> | unknown[];
  v?: number;
}

/** The value inside a tag, or undefined if the tree is no tag. */
function taggedValue(tree: Tree | undefined): Tree | undefined {
  return tree instanceof Map && tree.size === 2 && tree.has(TAG) ? tree.get("value") : undefined;
}

/** Turn superjson's text into one with tags. This throws on any other text, and on a cycle. */
export function toTagged(stored: string): string {
  const outer = toTree(stored);
  const isSuperjson =
    outer instanceof Map && outer.has("json") && outer.size === (outer.has("meta") ? 2 : 1);
  if (!isSuperjson) throw new TypeError("The text is not superjson's");
  const meta: Meta = JSON.parse(toText(outer.get("meta") ?? "{}"));
  const root: Tree[] = [outer.get("json") as Tree];

  /** Before version 1 of the form, a backslash escaped nothing but a dot. */
  function split(path: string): string[] {
    const keys = [""];
    for (const [piece] of path.matchAll(meta.v ? /\\[\\.]|./gs : /\\\.|./gs)) {
      if (piece === ".") keys.push("");
      else keys[keys.length - 1] += piece.slice(-1);
    }
    return keys;
  }

  function tag(path: string[], types: Types): void {
    const inside = Array.isArray(types) ? types[1] : types;
    for (const [key, inner] of Object.entries(inside ?? {})) tag([...path, ...split(key)], inner);
    if (!Array.isArray(types)) return;
    const place = find(root, path);
    // JSON's way to say that a field is undefined is to leave it out, and schemas expect that.
    if (types[0] === "undefined" && place.holder instanceof Map) place.holder.delete(place.key);
    // Rounding easily gives -0, which a schema must still see as a number.
    else if (types[0] === "number" && place.value === '"-0"') place.put("-0");
    else
      place.put(
        new Map([
          [TAG, JSON.stringify(types[0])],
          ["value", place.value],
        ]),
      );
  }

  if (meta.values) tag(["0"], meta.values);
  if (Array.isArray(meta.referentialEqualities)) throw new TypeError("The value contains itself");
  // With `dedupe`, superjson writes a shared value once, and null in its other places.
  const shared = Object.entries(meta.referentialEqualities ?? {});
  for (const [first, others] of shared) {
    const { value } = find(root, ["0", ...split(first)]);
    for (const other of others) find(root, ["0", ...split(other)]).put(value);
  }
  return toText(root[0] as Tree);
}

function find(root: Tree[], path: string[]) {
  let [holder, key, value]: [Tree, string, Tree | undefined] = [root, "", root];
  for (key of path) {
    holder = taggedValue(value) ?? (value as Tree);
    if (typeof holder === "string") value = undefined;
    else value = holder instanceof Map ? holder.get(key) : holder[Number(key)];
    if (value === undefined) throw new TypeError("A type is listed for a value that is not there");
  }
  const put = (next: Tree) =>
    holder instanceof Map ? holder.set(key, next) : Object.assign(holder, { [key]: next });
  return { holder, key, value: value as Tree, put };
}

/** Turn a text with tags into superjson's text, whose list of types is made anew. */
export function fromTagged(text: string): string {
  function untag(tree: Tree, path: string | undefined, types: Inside): Tree {
    if (typeof tree === "string") return tree;
    if (tree instanceof Map && taggedValue(tree)) {
      const inside: Inside = Object.create(null);
      const value = untag(tree.get("value") as Tree, undefined, inside);
      const type: unknown = JSON.parse(toText(tree.get(TAG) as Tree));
      types[path ?? ""] = Object.keys(inside).length ? [type, inside] : [type];
      return value;
    }
    const member = (item: Tree, key: string) =>
      untag(item, (path === undefined ? "" : `${path}.`) + key.replace(/[\\.]/g, "\\$&"), types);
    if (Array.isArray(tree)) return tree.map((item, index) => member(item, `${index}`));
    return new Map([...tree].map(([key, item]) => [key, member(item, key)]));
  }

  const [tree, types]: [Tree, Inside] = [toTree(text), Object.create(null)];
  const json = toText(untag(tree, undefined, types));
  if (!Object.keys(types).length) return `{"json":${json}}`;
  const meta: Meta = { values: taggedValue(tree) ? types[""] : types, v: 1 };
  return `{"json":${json},"meta":${JSON.stringify(meta)}}`;
}
