// A store's public methods. Each checks its key, and leaves the work to the file that does it.
import type { Store } from "../types.js";
import type { Context } from "./context.js";
import { clear, discard, finishDeletions } from "./erase.js";
import { list, requireKeys } from "./list.js";
import { open } from "./open.js";
import { allCopies, discardCopy, restore, separate } from "./recover.js";
import { settledText } from "./settle.js";
import { upgradeAll } from "./upgrade.js";

export function createStore(context: Context): Store {
  const { backend, domain, at, owns } = context;

  function own<Key extends string | undefined>(key: Key): Key {
    if (key === undefined || owns(key)) return key;
    const next = context.movePlan?.successors(key).join(" and ");
    const fault = next ? `has moved to ${next}` : "does not match this store's keys";
    throw new TypeError(`The key ${key} ${fault}`);
  }

  // A sign-out that failed is finished even on a page that opens no draft.
  finishDeletions(context)?.catch(() => {});

  const store: Store = {
    open: async (key) => open(context, store, own(key)),
    list: async (key) => list(context, own(key)),
    copies: async (key) => allCopies(context, own(key)),
    discardCopy: (copy) => discardCopy(context, copy),
    upgrade: () => upgradeAll(context),
    subscribe: (listener) =>
      backend.subscribe((key) => (key === null || owns(key)) && listener(key)),
    onDelete: context.deletions.onDelete,
    replacer: context.replacer,
    reportChoice: (status, milliseconds) =>
      context.emit("dialog", domain, { status }, milliseconds),

    async export(key) {
      await finishDeletions(context);
      const stranded = await context.moves?.run(own(key));
      return (await settledText(context, own(key))) ?? stranded?.text ?? null;
    },

    async discard(draft) {
      if (typeof draft === "string") await discard(context, own(draft));
      else await discard(context, own(draft.key), draft.text);
    },

    async clear() {
      requireKeys(context);
      await clear(context);
    },

    async openCopy(copy) {
      own(copy.key);
      return store.open(await separate(context, copy));
    },

    async restore(copy) {
      own(copy.key);
      await restore(context, copy);
      return store.open(copy.key);
    },

    salvage: async ({ key, text }) => open(context, store, own(key), text ?? undefined),

    async previewSalvage({ text }) {
      const ported = await context.port({ domain, text: text ?? "", at, salvage: true });
      return ported.status === "ready" ? { status: "ready", issues: ported.issues } : ported;
    },
  };
  return store;
}
