// Port outdated drafts while the page is idle, so that a later `open` needs no Python.
import { inspect } from "../porting/domain.js";
import type { Context } from "./context.js";
import { draftKeyOf } from "./keys.js";
import { listKeys, readAll } from "./list.js";
import { createSlot } from "./slot.js";

/** Gives the keys of the drafts that were written back. */
export async function upgradeAll(context: Context): Promise<string[]> {
  const { domain, at, deletions, copies, moves } = context;
  await whenIdle();
  copies.maintain();
  if (savesData()) return [];
  // A separate draft stays outdated until the user opens it, which is how the notice knows of it.
  const keys = (await listKeys(context)).filter((key) => draftKeyOf(key) === key);
  if (moves) await Promise.all(keys.map(moves.run));
  const signIns = keys.map((key) => deletions.signIn(key));
  const texts = await readAll(context, keys);
  const upgraded = await Promise.all(
    signIns.map(async (signIn, index) => {
      const text = texts[index];
      if (!text || inspect(domain, text, at).state !== "outdated") return [];
      const ported = await context.port({ domain, text, at });
      // A result with issues is left for the user's own open, where they are told.
      if (ported.status !== "ready" || ported.issues.length) return [];
      const slot = createSlot(context, signIn, text);
      if (ported.lossy) slot.protect(text, "lossy-upgrade");
      return (await slot.writeBack(ported.text)) === "written" ? [signIn.key] : [];
    }),
  );
  return upgraded.flat();
}

function whenIdle(): Promise<unknown> {
  return new Promise((resolve) =>
    "requestIdleCallback" in globalThis ? requestIdleCallback(resolve) : setTimeout(resolve, 200),
  );
}

function savesData(): boolean {
  const { navigator } = globalThis as { navigator?: { connection?: { saveData?: boolean } } };
  return !!navigator?.connection?.saveData;
}
