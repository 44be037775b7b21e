// An app may keep its own copy of the document and call `draft.save` itself. That copy may
// not have followed another tab's save, and saving it to the newer draft would undo that save.
import { attempt } from "../storage/web.js";
import { includesChanges } from "./changes.js";
import type { OpenDraft } from "./state.js";

export function guardDirectSaves<T, D>(onSaved: (document: T) => void, onRefused: () => void) {
  const guarded = new WeakMap<object, OpenDraft<T, D>>();
  /** The last draft whose document the app is known to have, and that document as JSON. */
  let known: { draft: OpenDraft<T, D>; document: unknown; hasFailed?: boolean } | undefined;

  const toJson = ({ store }: OpenDraft<T, D>, value: unknown): unknown =>
    attempt(() => JSON.parse(JSON.stringify(value, store.replacer)));

  function guard(draft: OpenDraft<T, D>): OpenDraft<T, D> {
    const opened = draft.status === "ready" ? draft : undefined;
    const theirs = toJson(draft, opened?.document);
    known ??= { draft, document: theirs };
    // After a pass through `loading`, `known` is a new editor's. This one's late saves must not use it.
    const own = known;

    async function save(document: T, wrapper?: unknown): Promise<void> {
      const mine = toJson(draft, document);
      const isUpToDate =
        own.draft === draft ||
        (!wrapper && includesChanges(own.document, mine, theirs, opened?.fromVersion));
      if (isUpToDate) Object.assign(own, { draft, document: mine });
      const target = own.draft;
      try {
        await target.save(document, wrapper); // An earlier draft refuses it, and keeps a copy.
      } catch (error) {
        own.hasFailed = true;
        onRefused();
        throw error;
      }
      if (own === known && !target.isDeleted()) onSaved(document);
    }

    return new Proxy(draft, {
      get: (target, name) => (name === "save" ? save : Reflect.get(target, name)),
    });
  }

  return {
    /** The draft to give the app. One whose save failed stays, so that the notice can say so. */
    expose(latest: OpenDraft<T, D>): OpenDraft<T, D> {
      const draft = known?.hasFailed && known.draft.failedSave ? known.draft : latest;
      if (!guarded.has(draft)) guarded.set(draft, guard(draft));
      return guarded.get(draft) as OpenDraft<T, D>;
    },
    /** The app's editor starts afresh. */
    restart(): void {
      known = undefined;
    },
  };
}
