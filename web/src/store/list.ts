// A store's drafts, as far as they show without Python.
import { inspect, requireValidator } from "../porting/domain.js";
import type { ListedDraft } from "../types.js";
import type { Context } from "./context.js";
import { finishDeletions } from "./erase.js";
import { draftKeyOf, separateKey } from "./keys.js";
import { settledText } from "./settle.js";
import { textOrNothing } from "./unreadable.js";

/** Guessing would treat the app's other data as drafts, and `clear` would delete it. */
export function requireKeys({ keys, backend }: Context): void {
  if (!keys || !backend.storage.keys) {
    throw new TypeError("This needs createStore({ keys }), and a storage with keys()");
  }
}

/** With `of`, only that draft and the separate drafts that were opened from its copies. */
export async function listKeys(context: Context, of?: string): Promise<string[]> {
  const { backend, copies, owns, moves } = context;
  if (of === undefined) requireKeys(context);
  await finishDeletions(context);
  const found = [
    ...((await backend.storage.keys?.()) ?? (await withSeparateKeys(context, of as string))),
    ...(backend.journal?.keys() ?? []),
    ...(await copies.flaggedKeys()),
    ...(moves ? await moves.keys() : []),
  ];
  const isWanted = (key: string) => of === undefined || draftKeyOf(key) === draftKeyOf(of);
  return [...new Set(found)].filter((key) => owns(key) && isWanted(key)).sort();
}

/** In a storage that cannot list its keys, only the originals lead to the separate drafts. */
async function withSeparateKeys({ copies }: Context, key: string): Promise<string[]> {
  return [key, ...(await copies.list(key)).map(separateKey)];
}

/** Null stands for an absent key, and undefined for one that holds no text. */
export function readAll(context: Context, keys: string[]) {
  const { backend } = context;
  const journalled = new Set(backend.journal?.keys());
  return Promise.all(
    keys.map((key) =>
      journalled.has(key) ? settledText(context, key) : textOrNothing(backend, key),
    ),
  );
}

export async function list(context: Context, of?: string): Promise<ListedDraft[]> {
  const { domain, at, copies, moves } = context;
  await requireValidator(domain);
  const keys = await listKeys(context, of);
  const texts = await readAll(context, keys);
  const flagged = new Set(await copies.flaggedKeys());
  const listed = await Promise.all(
    keys.map(async (key, index): Promise<ListedDraft> => {
      const text = texts[index];
      const verdict = typeof text === "string" ? inspect(domain, text, at) : undefined;
      const waits = moves && (await moves.waits(key));
      const otherwise = text === undefined ? "unknown" : waits ? "outdated" : "missing";
      const conflicts = flagged.has(key) ? (await copies.conflicts(key)).length : 0;
      return {
        key,
        state: verdict?.state ?? otherwise,
        version: verdict?.label ?? null,
        // What waits for a draft that is stored already will become a conflict copy.
        conflicts: conflicts + (waits && verdict ? 1 : 0),
        ...(draftKeyOf(key) !== key && { copyOf: draftKeyOf(key) }),
      };
    }),
  );
  return listed.filter((draft) => draft.state !== "missing" || draft.conflicts);
}
