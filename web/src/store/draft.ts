// The drafts that can be saved: a ready one, and a missing one.
import { type Layers, serialize } from "../porting/domain.js";
import type { Copy, MissingDraft, Ported, ReadyDraft, Store } from "../types.js";
import type { Context } from "./context.js";
import { union } from "./notices.js";
import { createParts, type Snapshot } from "./parts.js";
import type { Slot } from "./slot.js";

export interface Opened {
  key: string;
  store: Store;
  conflicts: Copy[];
}

function textToSave({ domain, at }: Context, layers: Layers, document: unknown, wrapper: unknown) {
  const text = serialize(domain, document, at, { ...layers, root: wrapper ?? layers.root });
  layers.root = wrapper ?? layers.root;
  return text;
}

export function missingDraft(context: Context, opened: Opened, slot: Slot): MissingDraft {
  const layers: Layers = {};
  return {
    ...opened,
    status: "missing",
    save: async (document, wrapper) => slot.save(textToSave(context, layers, document, wrapper)),
    remove: slot.remove,
  };
}

export function readyDraft(
  context: Context,
  opened: Opened,
  slot: Slot,
  ported: Omit<Ported<unknown>, "document"> & { text: string; layers: Layers; persisted: boolean },
): ReadyDraft {
  const { text, layers, ...fields } = ported;
  const listeners = new Set<() => void>();
  let snapshot: Snapshot = { text };

  function update(changes: Partial<ReadyDraft>): void {
    Object.assign(draft, changes);
    // A listener that throws must not make a save look as if it had failed.
    for (const listener of listeners) queueMicrotask(listener);
  }

  const draft: ReadyDraft = {
    ...opened,
    ...fields,
    document: layers.document,
    wrapper: context.at ? layers.root : undefined,
    issues: union(context.notices.read(opened.key), fields.issues),
    async save(document, wrapper) {
      snapshot = { text: textToSave(context, layers, document, wrapper) };
      await slot.save(snapshot.text);
      if (!draft.persisted) update({ persisted: true });
    },
    remove() {
      snapshot.removed = true;
      return slot.remove();
    },
    part: createParts(context, slot, {
      document: layers.document,
      snapshot: () => snapshot,
      update: (issues, persisted) => update({ issues: union(draft.issues, issues), persisted }),
    }),
    watch(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    acknowledge: () => slot.acknowledge(draft.issues),
  };
  return draft;
}
