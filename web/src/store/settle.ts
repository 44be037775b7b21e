// Reading a draft once everything that is on its way has landed.

import type { LeftSave } from "../storage/backend.js";
import { inTurn } from "../storage/turns.js";
import { fingerprint } from "../storage/web.js";
import type { Context } from "./context.js";
import type { SignIn } from "./kept/deletions.js";

/** The text that is there after this tab's writes, and after the saves that other tabs left. */
export function settledText(context: Context, key: string): Promise<string | null> {
  return inTurn(context.backend.scope, key, async () => {
    await finishLeftSaves(context, key);
    return context.backend.storage.getItem(key);
  });
}

/** Call this only in the key's turn. */
export function finishLeftSaves({ backend, deletions, copies }: Context, key: string) {
  const isDeleted = (save: LeftSave) => deletions.isDeleted(key, save.signIn, () => save.isFirst);
  const signInOf = (save: LeftSave): SignIn => ({
    key,
    number: save.signIn,
    isOver: () => isDeleted(save),
  });
  return backend.journal?.replay(key, {
    isDeleted,
    keepOriginal: (save, text, losses = { prints: [fingerprint(text)], reason: "replaced" }) =>
      copies.keepOriginal(signInOf(save), text, losses),
    keepConflict: (save, text, isFragment) =>
      copies.keepConflict(signInOf(save), text, isFragment ? "fragment" : "conflict", {
        ...save,
        entry: save,
      }),
  });
}
