import { failure } from "../errors.js";
import { inspect } from "../porting/domain.js";
import { toFailure } from "../porting/supervisor.js";
import type { Draft, Failure, Store } from "../types.js";
import type { Context } from "./context.js";
import { conflictCopies } from "./copies.js";
import { missingDraft, readyDraft } from "./draft.js";
import { createSlot, inTurn } from "./slot.js";

/** After so many changes under our hands, the draft opens in memory. */
const MOST_TRIES = 5;

/** The text that is there once this tab's writes, and those that others left, have landed. */
export function settledText(context: Context, key: string): Promise<string | null> {
  return inTurn(key, async () => {
    await context.backend.journal?.replay(key, (text) => context.originals.keep(key, text, true));
    return context.read(key);
  });
}

export async function open(context: Context, store: Store, key: string): Promise<Draft> {
  try {
    for (let tries = 1; ; tries++) {
      const draft = await tryToOpen(context, store, key, tries === MOST_TRIES);
      if (draft) return draft;
    }
  } catch (cause) {
    const failed = failure("storage-unavailable", `Storage cannot be read: ${cause}`, { cause });
    return { key, store, conflicts: [], text: null, ...failed };
  }
}

/** Undefined if the draft changed while Python was at work: the answer is for what is there now. */
async function tryToOpen(
  context: Context,
  store: Store,
  key: string,
  lastTry: boolean,
): Promise<Draft | undefined> {
  const { domain, at } = context;
  const text = await settledText(context, key);
  const opened = { key, store, conflicts: await conflictCopies(context, key) };
  const fail = (failed: Failure) => ({ ...opened, ...failed, text });
  if (text === null) {
    context.notices.remove(key, context.notices.read(key));
    return missingDraft(context, opened, createSlot(context, key, text));
  }

  const verdict = inspect(domain, text, at);
  if (verdict.failure) return fail(verdict.failure);
  const slot = createSlot(context, key, text);
  if (verdict.state === "current") {
    const current = { fromVersion: domain.current, issues: [], persisted: true };
    return readyDraft(context, opened, slot, {
      status: "ready",
      text,
      layers: verdict,
      ...current,
    });
  }

  const reply = await context.port({ domain: domain.id, text, at });
  if (!lastTry && (await context.read(key)) !== text) return;
  if (reply.status !== "ready") return fail(toFailure(reply));
  const { status, fromVersion, issues, lossy } = reply;
  const written = reply.text ? await slot.writeBack(reply.text, lossy, issues) : "written";
  if (written === "changed" && !lastTry) return;
  const ported = reply.text || text;
  return readyDraft(context, opened, slot, {
    status,
    fromVersion,
    issues,
    text: ported,
    layers: inspect(domain, ported, at),
    persisted: written === "written",
  });
}
