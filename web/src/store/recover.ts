// What an app can do with a kept copy.
import { asSaveError, SaveError, signedOut } from "../errors.js";
import { inspect } from "../porting/domain.js";
import { fingerprint } from "../storage/web.js";
import type { Copy } from "../types.js";
import type { Context } from "./context.js";
import { finishDeletions } from "./erase.js";
import { kindOf, toLabel } from "./kept/labels.js";
import { separateKey } from "./keys.js";
import { listKeys, readAll } from "./list.js";
import { settledText } from "./settle.js";
import { toCopies } from "./shown.js";
import { createSlot } from "./slot.js";

/** A copy, or any other text that the app wants in a draft's place. */
type Source = Pick<Copy, "key" | "text"> & Partial<Copy>;

export async function allCopies(context: Context, key?: string): Promise<Copy[]> {
  await finishDeletions(context);
  // The saves that closed tabs left behind may turn out to be conflict copies.
  await (key === undefined ? readAll(context, await listKeys(context)) : settledText(context, key));
  const copies = await toCopies(context, await context.copies.list(key));
  return copies.filter((copy) => !isDeleted(context, copy));
}

export async function discardCopy({ copies }: Context, { key, kind, text }: Source): Promise<void> {
  const print = fingerprint(text);
  await copies
    .remove(key, (kept) => kept.print === print && kindOf(kept) === kind)
    .catch((error) => Promise.reject(asSaveError(error, "Not deleted")));
}

/** Store the copy as a separate draft, unless that was done before. Gives the draft's key. */
export async function separate(context: Context, copy: Copy): Promise<string> {
  const key = separateKey({ key: copy.key, print: fingerprint(copy.text) });
  await place(context, copy, key, (stored) => stored === null);
  return key;
}

export function restore(context: Context, copy: Source): Promise<void> {
  return place(context, copy, copy.key, (stored) => {
    // After a rollback, the newer release's draft must still be there when that release returns.
    if (stored && inspect(context.domain, stored, context.at).state === "too-new") {
      throw new SaveError(
        "conflict",
        `Not restored: ${copy.key} was saved by a newer release, and is too new to replace`,
      );
    }
    return stored !== copy.text;
  });
}

async function place(
  context: Context,
  copy: Source,
  key: string,
  shouldReplace: (stored: string | null) => boolean,
): Promise<void> {
  await finishDeletions(context);
  const signIn = context.deletions.signIn(key);
  // A dialog that was open during a sign-out still holds the previous user's copies.
  if (isDeleted(context, copy)) throw signedOut(copy.key);
  const stored = await settledText(context, key);
  if (shouldReplace(stored)) {
    const slot = createSlot(context, signIn, stored);
    if (stored !== null) slot.protect(stored, "replaced");
    await slot.replace(copy.text);
    await context.notices.remove(key);
  }
  if (copy.kind === "conflict") await discardCopy(context, copy);
}

function isDeleted({ deletions }: Context, { id = "" }: Source): boolean {
  const label = toLabel(id);
  return !!label && deletions.isCopyDeleted(label);
}
