// Kept copies as apps and the dialog see them.
import { inspect } from "../porting/domain.js";
import type { Copy } from "../types.js";
import type { Context } from "./context.js";
import { kindOf } from "./kept/labels.js";
import type { Kept } from "./kept/shelves.js";
import { separateKey } from "./keys.js";

/** A copy's text never changes, so a draft that is opened again and again reads each only once. */
const lastRead = new WeakMap<Context, Map<string, Copy>>();

export async function toCopies(context: Context, kept: Kept[]): Promise<Copy[]> {
  const { storage } = context.backend;
  const known = lastRead.get(context);
  const copies = await Promise.all(
    kept.map(async (one): Promise<Copy | []> => {
      const { name: id, key, reason, savedAt, persisted } = one;
      const same = known?.get(id);
      const text = same?.text ?? (await one.read());
      if (text === null) return [];
      const tooNew = same?.tooNew ?? inspect(context.domain, text, context.at).state === "too-new";
      const copy: Copy = { id, key, kind: kindOf(one), reason, savedAt, text, tooNew, persisted };
      const isOpened =
        copy.kind === "original" && (await storage.getItem(separateKey(one))) !== null;
      return isOpened ? { ...copy, openedAs: separateKey(one) } : copy;
    }),
  ).then((found) => found.flat());
  const conflicts = copies.filter(({ kind }) => kind === "conflict");
  lastRead.set(context, new Map(conflicts.map((copy) => [copy.id, { ...copy }])));
  return copies;
}

export async function conflictCopies(context: Context, key: string): Promise<Copy[]> {
  const conflicts = await context.copies.conflicts(key);
  // The draft itself must open even if its copies cannot be read just now.
  return conflicts.length ? toCopies(context, conflicts).catch(() => []) : [];
}
