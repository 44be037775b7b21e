// The parts of one opened draft that did not open. One that only lacked a download is sound, so the
// defaults that its module shows meanwhile must not replace it.
import { SaveError } from "../errors.js";
import { get, split } from "../porting/pointers.js";
import type { ReadyDraft } from "../types.js";

type FailedPart = ReadyDraft["failedParts"][number];

const UNREAD = "was not read, because its code did not load. Save it as it was, or open it again";

export function createFailedParts(onChange: (parts: FailedPart[]) => void) {
  const failed = new Map<string, { part: FailedPart; text: string }>();
  const report = () => onChange([...failed.values()].map(({ part }) => part));

  return {
    add(part: FailedPart, text: string): void {
      failed.set(part.pointer, { part, text });
      report();
    },

    remove(pointer: string): void {
      if (failed.delete(pointer)) report();
    },

    /** Throws a SaveError. The documents are asked for only if there is such a part. */
    refuseToReplaceUnread(before: () => unknown, next: () => unknown): void {
      for (const [path, { part, text }] of failed) {
        if (part.status !== "runtime-unavailable") continue;
        if (!isReplaced(before(), next(), split(path), text)) continue;
        const errors = [{ path, message: UNREAD }];
        throw new SaveError("part-unavailable", `Not saved: the part at ${path} ${UNREAD}`, {
          errors,
        });
      }
    },
  };
}

/** The app may move such a part, or remove it with the item that holds it. */
function isReplaced(before: unknown, next: unknown, tokens: string[], text: string): boolean {
  const lengthOf = (root: unknown, end: number) =>
    (get(root, tokens.slice(0, end)) as unknown[] | null)?.length ?? 0;
  const wasRemoved = tokens.some((_, end) => lengthOf(next, end) < lengthOf(before, end));
  if (wasRemoved || get(next, tokens) === undefined) return false;
  return countOf(next, tokens, text) < countOf(before, tokens, text);
}

/** How often a part with this text is at the pointer, with any index for each of its indexes. */
function countOf(value: unknown, [token, ...rest]: string[], text: string): number {
  if (token === undefined) return Number(textOf(value) === text);
  const children = Array.isArray(value) ? value : [get(value, [token])];
  return children.reduce((sum: number, child) => sum + countOf(child, rest, text), 0);
}

/** A part is embedded as an object, or as a JSON string. */
export function textOf(embedded: unknown): string {
  return typeof embedded === "string" ? embedded : JSON.stringify(embedded);
}
