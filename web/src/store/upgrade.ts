// Port outdated drafts while the page is idle, so that a later `open` needs no Python.
import type { Context } from "./context.js";
import { createSlot } from "./slot.js";

export function whenIdle(): Promise<unknown> {
  return new Promise((resolve) =>
    "requestIdleCallback" in globalThis ? requestIdleCallback(resolve) : setTimeout(resolve, 200),
  );
}

export function savesData(): boolean {
  return !!(navigator as { connection?: { saveData?: boolean } }).connection?.saveData;
}

/** Says whether the draft was written back. */
export async function upgrade(context: Context, key: string, text: string): Promise<boolean> {
  const reply = await context.port({ domain: context.domain.id, text, at: context.at });
  // A result with issues is left for the user's own open, where they are told.
  if (reply.status !== "ready" || !reply.text || reply.issues.length) return false;
  return (
    (await createSlot(context, key, text).writeBack(reply.text, reply.lossy, [])) === "written"
  );
}
