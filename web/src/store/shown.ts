// Kept copies as apps and the dialog see them.
import { inspect } from "../porting/domain.js";
import type { Copy } from "../types.js";
import type { Context } from "./context.js";
import { kindOf } from "./kept/labels.js";
import type { Kept } from "./kept/shelves.js";
import { separateKey } from "./keys.js";

interface Content {
  text: string;
  tooNew?: boolean;
}

/** A copy's text never changes, so a draft that is opened again and again reads each only once. */
const lastRead = new WeakMap<Context, Map<string, Content>>();

export async function toCopies(context: Context, kept: Kept[]): Promise<Copy[]> {
  const { backend, domain, at } = context;
  const [known, conflicts] = [lastRead.get(context), new Map<string, Content>()];
  const copies = await Promise.all(
    kept.map(async (one): Promise<Copy | []> => {
      const { name: id, key, reason, savedAt, persisted } = one;
      const text = known?.get(id)?.text ?? (await one.read());
      if (text === null) return [];
      const [kind, content] = [kindOf(one), known?.get(id) ?? { text }];
      if (kind === "conflict") conflicts.set(id, content);
      const isOpened =
        kind === "original" && (await backend.storage.getItem(separateKey(one))) !== null;
      return {
        ...{ id, key, kind, reason, savedAt, text, persisted },
        ...(isOpened && { openedAs: separateKey(one) }),
        // This parses the whole text, which a page should not wait for unless it shows the copy.
        get tooNew() {
          content.tooNew ??= inspect(domain, text, at).state === "too-new";
          return content.tooNew;
        },
      };
    }),
  );
  lastRead.set(context, conflicts);
  return copies.flat();
}

export async function conflictCopies(context: Context, key: string): Promise<Copy[]> {
  const conflicts = await context.copies.conflicts(key);
  // The draft itself must open even if its copies cannot be read just now.
  return conflicts.length ? toCopies(context, conflicts).catch(() => []) : [];
}
