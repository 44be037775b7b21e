// From a key to a draft.
import { failure } from "../errors.js";
import { startTimer } from "../porting/events.js";
import type { Draft, Failure, Store } from "../types.js";
import type { Context } from "./context.js";
import { missingDraft, readyDraft } from "./draft.js";
import { finishDeletions } from "./erase.js";
import { union } from "./kept/notices.js";
import { revive } from "./revive.js";
import { rolledBack } from "./rollback.js";
import { settledText } from "./settle.js";
import { conflictCopies } from "./shown.js";
import { createSlot } from "./slot.js";

/** If the draft changes this often while it is being ported, it opens without being written back. */
const MOST_TRIES = 5;

/** `salvaged` is a text that the user has agreed to salvage. Any other text opens as usual. */
export async function open(
  context: Context,
  store: Store,
  key: string,
  salvaged?: string,
): Promise<Draft> {
  const elapsed = startTimer();
  let draft: Draft | undefined;
  try {
    for (let tries = 1; !draft; tries++) {
      await finishDeletions(context);
      draft = await tryToOpen(context, store, key, tries >= MOST_TRIES, salvaged);
    }
    context.copies.maintain();
  } catch (cause) {
    const failed = failure("storage-unavailable", `Storage cannot be read: ${cause}`, { cause });
    draft = { key, store, conflicts: [], text: null, ...failed };
  }
  context.emit("open", context.domain, draft, elapsed());
  return draft;
}

/** Gives nothing if the draft changed meanwhile, since the answer must be for what is there now. */
async function tryToOpen(
  context: Context,
  store: Store,
  key: string,
  isLastTry: boolean,
  salvaged?: string,
): Promise<Draft | undefined> {
  const { domain, at, backend, notices, moves } = context;
  const signIn = context.deletions.signIn(key);
  // Even a missing draft needs its validator now, because a save in a closing page cannot wait.
  const unloaded = domain.load && (await domain.load());
  const stranded = moves && (await moves.run(key));
  const stored = await settledText(context, key);
  const text = stored ?? stranded?.text ?? null;
  const opened = { key, store, conflicts: await conflictCopies(context, key) };
  const fail = (failed: Failure) => (signIn.isOver() ? undefined : { ...opened, ...failed, text });
  if (unloaded) return fail(unloaded);
  if (text === null) {
    await notices.remove(key);
    if (signIn.isOver()) return;
    return missingDraft(context, opened, createSlot(context, signIn, stored));
  }

  const salvage = text === salvaged;
  let source = text;
  const unmoved = stored === null ? stranded?.failure : undefined;
  let ported = unmoved ?? (await context.port({ domain, text, at, salvage }));
  if (ported.status === "too-new") {
    source = (await rolledBack(context, key, text)) ?? text;
    const earlier = source === text ? ported : await context.port({ domain, text: source, at });
    if (earlier.status === "ready" || earlier.status === "runtime-unavailable") ported = earlier;
  }
  const tookTime = ported.status !== "ready" || ported.text !== stored;
  if (tookTime && !isLastTry && (await backend.storage.getItem(key)) !== stored) return;
  if (ported.status !== "ready") return fail(ported);
  const revived = revive(context, domain, ported.layers.document);
  if ("error" in revived) return fail(revived);

  const slot = createSlot(context, signIn, stored, source);
  let persisted = stored !== null;
  if (ported.text !== source) {
    if (ported.lossy) slot.protect(source, salvage ? "salvage" : "lossy-upgrade");
    slot.note(ported.lossy, ported.issues);
  }
  if (ported.text !== source && source === stored) {
    const written = await slot.writeBack(ported.text);
    if (written === "changed" && !isLastTry) return;
    persisted = written === "written";
  }
  // After a rollback, the unseen issues are those of an upgrade that this release does not show.
  const issues = union(source === stored ? await notices.read(key) : [], ported.issues);
  if (signIn.isOver()) return;
  return readyDraft(context, opened, slot, { ...ported, issues }, { ...revived, persisted });
}
