// Originals and conflict copies, as apps and the dialog see them.
import { inspect } from "../porting/domain.js";
import type { Conflict } from "../storage/backend.js";
import type { Copy } from "../types.js";
import type { Context } from "./context.js";

function toCopy({ domain, at }: Context, kind: Copy["kind"], kept: Conflict): Copy {
  return { ...kept, kind, tooNew: inspect(domain, kept.text, at).state === "too-new" };
}

const newestFirst = (left: Copy, right: Copy) => right.savedAt - left.savedAt;

export async function conflictCopies(context: Context, key: string): Promise<Copy[]> {
  const conflicts = (await context.backend.journal?.conflicts(key)) ?? [];
  return conflicts.map((kept) => toCopy(context, "conflict", kept)).sort(newestFirst);
}

export async function allCopies(context: Context, key: string): Promise<Copy[]> {
  const copies = await conflictCopies(context, key);
  for (const { shelf, id, key: of, savedAt } of await context.originals.list()) {
    const text = of === key ? await shelf.getItem(id) : null;
    if (text !== null) copies.push(toCopy(context, "original", { id, key, savedAt, text }));
  }
  return copies.sort(newestFirst);
}

export async function discardCopy({ backend, originals }: Context, copy: Copy): Promise<void> {
  if (copy.kind === "conflict") await backend.storage.removeItem(copy.id);
  else await originals.forget((_, id) => id === copy.id);
}
