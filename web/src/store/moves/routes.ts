// Which keys a move joins. This needs no storage and no Python.
import type { Move } from "../../porting/move.js";
import { isReserved } from "../../storage/web.js";
import { draftKeyOf } from "../keys.js";

/** A move for one draft: its keys, with `name` in the place of each `*`. */
export interface Route {
  move: Move;
  name: string;
  sources: string[];
  targets: string[];
}

export type Routes = ReturnType<typeof createRoutes>;

export function createRoutes(moves: Move[]) {
  // A key belongs to the most exact pattern, so `note-v2-1` is no old key of `note-*` to `note-v2-*`.
  const patterns = moves
    .flatMap(({ reads, writes, consults }) => [...reads, ...writes, ...consults])
    .sort((left, right) => right.replace("*", "").length - left.replace("*", "").length);

  function match(key: string): { pattern: string; name: string } | undefined {
    if (patterns.includes(key) && !key.includes("*")) return { pattern: key, name: "" };
    for (const pattern of isReserved(key) ? [] : patterns) {
      const [start = "", end] = pattern.split("*");
      if (end !== undefined && key.startsWith(start) && key.slice(start.length).endsWith(end)) {
        return { pattern, name: key.slice(start.length, key.length - end.length) };
      }
    }
  }

  function routes(key: string, side: "reads" | "writes"): Route[] {
    // A copy that was opened as a separate draft moves as its draft does.
    const base = draftKeyOf(key);
    const found = match(base);
    if (!found) return [];
    const { pattern, name } = found;
    const fill = (one: string) => one.split("*").join(name);
    const keyOf = (one: string) => fill(one) + key.slice(base.length);
    const fits = (one: string) => match(fill(one))?.pattern === one;
    return moves
      .filter((move) => move[side].includes(pattern) && [...move.reads, ...move.writes].every(fits))
      .map((move) => ({
        move,
        name,
        sources: move.reads.map(keyOf),
        targets: move.writes.map(keyOf),
      }));
  }

  return {
    to: (key: string) => routes(key, "writes"),
    from: (key: string) => routes(key, "reads"),
    /** The keys that an old key moves to. Any other key has none. */
    successors: (key: string) => routes(key, "reads").flatMap(({ targets }) => targets),
  };
}
