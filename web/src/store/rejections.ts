// One opened draft's rejected saves. Only the latest is kept, since it includes the earlier edits.
import type { SaveError } from "../errors.js";
import type { Entry } from "../storage/backend.js";
import { succeeds } from "../storage/web.js";
import type { Copies } from "./kept/copies.js";
import type { SignIn } from "./kept/deletions.js";
import type { Kept } from "./kept/shelves.js";

export function createRejections(copies: Copies, signIn: SignIn) {
  let latest: Kept | undefined;

  /** Call this when a later save has the edits of the rejected one. */
  async function forget(): Promise<void> {
    const spare = !latest?.losses.length && latest;
    latest = undefined;
    if (spare) await succeeds(() => copies.remove(signIn.key, ({ name }) => name === spare.name));
  }

  return {
    forget,
    latest: () => latest,

    async keep(text: string, savedAt: number, error: SaveError, entry?: Entry): Promise<void> {
      const reason = error.reason === "conflict" ? "conflict" : "failed-save";
      let copy = await copies.keepConflict(signIn, text, reason, {
        entry,
        savedAt,
        isProvisional: true,
      });
      if (copy?.name === latest?.name) {
        latest = copy;
        return;
      }
      // Another draft has had the same edit refused. From now on, neither may delete the one copy.
      if (copy && copy.savedAt !== savedAt) copy = await copies.keepConflict(signIn, text, reason);
      await forget();
      latest = copy;
    },
  };
}
