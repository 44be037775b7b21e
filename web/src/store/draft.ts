// The drafts that can be saved: a ready one, and a missing one.
import { asSaveError } from "../errors.js";
import { startTimer } from "../porting/events.js";
import type { Restored } from "../porting/numbers.js";
import type { Current } from "../porting/port.js";
import { createSerializer } from "../porting/serialize.js";
import { attempt } from "../storage/web.js";
import type { Copy, Issue, MissingDraft, ReadyDraft, Store, Writable } from "../types.js";
import type { Context } from "./context.js";
import { union } from "./kept/notices.js";
import { createParts, type Snapshot } from "./parts.js";
import { toCopies } from "./shown.js";
import type { Slot } from "./slot.js";

export interface Opened {
  key: string;
  store: Store;
  conflicts: Copy[];
}

/** How a draft turns the app's document into text. */
interface Writer {
  toText(document: unknown, wrapper: unknown): string;
  /** This is called when a text is about to be saved, and may refuse it by throwing. */
  accept?(text: string): void;
}

/** Gives the draft its ways of saving, and gives a function that changes it and tells watchers. */
function makeWritable<D extends Opened>(context: Context, slot: Slot, fields: D, writer: Writer) {
  const listeners = new Set<() => void>();
  let saves = 0;
  let isNews = false;

  function update(changes: Partial<ReadyDraft>): void {
    Object.assign(draft, changes);
    if (isNews) return;
    isNews = true;
    queueMicrotask(() => {
      isNews = false;
      // Each listener runs on its own, so that one which throws does not silence the others.
      for (const listener of listeners) queueMicrotask(listener);
    });
  }

  /** Even a document that is invalid is the user's work, and can be downloaded or set aside. */
  const rawText = (document: unknown) => attempt(() => JSON.stringify(document, context.replacer));

  async function save(document: unknown, wrapper?: unknown): Promise<void> {
    const [number, elapsed] = [++saves, startTimer()];
    let text: string | undefined;
    try {
      text = writer.toText(document, wrapper);
      writer.accept?.(text);
      await slot.save(text);
    } catch (cause) {
      const error = asSaveError(cause);
      context.emit("save", context.domain, { status: error.reason }, elapsed());
      if (text && error.reason === "part-unavailable") await slot.keepRefused(text, error);
      const kept = slot.rejectedCopy();
      const [copy] = await toCopies(context, kept ? [kept] : []).catch(() => []);
      // Once the part has opened, nothing else would stop these defaults from replacing it.
      const retry = () =>
        error.reason === "part-unavailable" ? Promise.reject(error) : save(document, wrapper);
      // After a sign-out, the notice must not offer this text to the next user.
      const work = slot.isOver()
        ? {}
        : { text: text ?? rawText(document), copy: copy?.text === text ? copy : undefined };
      if (number === saves) update({ failedSave: { error, retry, ...work } });
      throw error;
    }
    const wasUnsaved = (draft as Partial<ReadyDraft>).persisted === false;
    if (wasUnsaved) update({ persisted: true });
    if (draft.failedSave && number === saves) update({ failedSave: undefined });
  }

  const methods: Writable<unknown> = {
    save,
    remove: () => slot.replace(null),
    isDeleted: slot.isOver,
    isStale: slot.isStale,
    async setAside(document, wrapper) {
      const text = attempt(() => writer.toText(document, wrapper)) ?? rawText(document) ?? "null";
      const kept = await slot.setAside(text);
      const [copy] = await toCopies(context, kept ? [kept] : []);
      const others = draft.conflicts.filter((other) => other.text !== text);
      if (copy) update({ conflicts: [copy, ...others] });
      return copy;
    },
    watch(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
  const draft = { ...methods, ...fields };
  return { draft, update };
}

export function missingDraft(context: Context, opened: Opened, slot: Slot): MissingDraft {
  const { domain, at, replacer } = context;
  const serialize = createSerializer(domain, { at, replacer });
  const writer: Writer = { toText: (document, wrapper) => serialize(document, wrapper).text };
  return makeWritable(context, slot, { ...opened, status: "missing" as const }, writer).draft;
}

export function readyDraft(
  context: Context,
  opened: Opened,
  slot: Slot,
  { text, layers, fromVersion, issues }: Current,
  { document, persisted }: { document: unknown; persisted: boolean },
): ReadyDraft {
  const { domain, at, replacer } = context;
  const serializer = createSerializer(domain, { ...layers, text, at, replacer });
  let snapshot: Snapshot = { text };

  function addIssues(more: Issue[]): void {
    update({ issues: union(draft.issues, more) });
  }

  /** Numbers that could not keep their value are a loss like any that a porter reports. */
  function accountFor({ text, rounded }: Restored, part?: string): string {
    if (!rounded.length) return text;
    const lost = rounded.map(
      (path): Issue => ({ severity: "warning", code: "number-rounded", path, part }),
    );
    slot.protect(snapshot.text, "rounded-numbers");
    slot.note(true, lost);
    addIssues(lost);
    return text;
  }

  const parts = createParts(context, slot, {
    document,
    snapshot: () => snapshot,
    accountFor,
    addIssues,
    update: (changes) => update(changes),
  });
  const fields = {
    ...opened,
    status: "ready" as const,
    document,
    wrapper: at ? layers.root : undefined,
    fromVersion,
    issues,
    persisted,
    failedParts: [],
    part: parts.open,
    remove() {
      snapshot.isRemoved = true;
      return slot.replace(null);
    },
    acknowledge: () => slot.acknowledge(draft.issues),
  };
  const { draft, update } = makeWritable<Omit<ReadyDraft, keyof Writable<unknown>>>(
    context,
    slot,
    fields,
    {
      toText: (edited, wrapper) => accountFor(serializer(edited, wrapper)),
      accept(next) {
        parts.refuseToReplaceUnread(next);
        snapshot = { text: next };
      },
    },
  );
  return draft;
}
