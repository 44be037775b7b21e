// What waits under old keys, and the two reasons to remove one: room is short, or the user has
// deleted its draft. Until then it stays, for a release that is rolled back to.
import { untilSwapped } from "../../storage/turns.js";
import { fingerprint, succeeds } from "../../storage/web.js";
import type { Context } from "../context.js";
import { settledText } from "../settle.js";
import { ANY_TEXT, createCheckpoints, isBehind } from "./checkpoints.js";
import type { Route, Routes } from "./routes.js";

export type OldKeys = ReturnType<typeof createOldKeys>;

export function createOldKeys(context: Context, routes: Routes) {
  const { backend, copies, deletions, notices } = context;
  const { storage } = backend;
  const checkpoints = createCheckpoints(backend);
  const textsOf = (keys: string[]) => Promise.all(keys.map((key) => storage.getItem(key)));
  const remove = (key: string, text: string | null) =>
    backend
      .writer(key)(null)
      .commit(text, () => true);
  const some = async <T>(items: T[], test: (item: T) => Promise<unknown>) =>
    (await Promise.all(items.map(test))).some(Boolean);

  const printsOf = ({ sources }: Route) =>
    Promise.all(
      sources.map(async (key) =>
        (await waits(key)) ? ANY_TEXT : fingerprint(await storage.getItem(key)),
      ),
    );

  /** Whether the route's old keys hold anything that `key` has yet to receive. */
  async function owes(route: Route, key: string): Promise<boolean> {
    const checkpoint = await checkpoints.read(route, key);
    if (isBehind(checkpoint, await printsOf(route))) return true;
    const hasConflicts = async (source: string) => (await copies.conflicts(source)).length;
    return !checkpoint?.isDeleted && some(route.sources, hasConflicts);
  }

  /** Whether opening `key` would bring it something. */
  function waits(key: string): Promise<boolean> {
    return some(
      routes.to(key),
      async (route) => (await checkpoints.read(route, key))?.parked || owes(route, key),
    );
  }

  /** Remove the old keys if every new one has what it needs. */
  async function release(route: Route): Promise<void> {
    const texts = await textsOf(route.sources);
    const prints = texts.map(fingerprint);
    const lacks = async (key: string) => isBehind(await checkpoints.read(route, key), prints);
    if (await some(route.targets, lacks)) return;
    const stored = route.sources.flatMap((key, index) => {
      const text = texts[index] ?? null;
      return text === null ? [] : { key, text };
    });
    // A move may drop a value, so the old text becomes an original, as after a lossy upgrade.
    for (const { key, text } of stored) {
      const losses = { prints: [fingerprint(text)], reason: "replaced" as const };
      if (!(await copies.keepOriginal(deletions.signIn(key), text, losses, 1))) return;
    }
    await Promise.all(stored.map(({ key, text }) => remove(key, text)));
  }

  /** Delete the old keys and their copies, unless a draft other than `deleted` still needs them. */
  async function erase(route: Route, deleted?: string): Promise<boolean> {
    if (await some(route.targets, async (key) => key !== deleted && owes(route, key))) return false;
    for (const key of route.sources) {
      await forget(key);
      await untilSwapped(async () => remove(key, await storage.getItem(key)));
      await notices.remove(key);
      await copies.remove(key, () => true);
    }
    for (const key of route.targets) {
      const isDeleted = key === deleted || (await checkpoints.read(route, key))?.isDeleted;
      if (isDeleted) await checkpoints.remove(route, key);
    }
    return true;
  }

  /** See to it that nothing which waits for `key` now will ever arrive. */
  async function forget(key: string): Promise<void> {
    for (const route of routes.to(key)) {
      for (const source of route.sources) await settledText(context, source);
      const from = await printsOf(route);
      const note = () => checkpoints.write(route, key, { from, isDeleted: true });
      // The checkpoint goes first, so that half of the old keys are never moved without the rest.
      const isNoted = from.some(Boolean) && (await succeeds(note));
      if (!(await erase(route, key)) && !isNoted) await note();
    }
  }

  return {
    checkpoints,
    waits,
    erase,
    forget,

    async makeRoom(): Promise<void> {
      const found = ((await storage.keys?.()) ?? []).flatMap(routes.from);
      const distinct = new Map(found.map((route) => [route.sources[0], route]));
      await Promise.allSettled([...distinct.values()].map(release));
    },

    /** The new keys that have, or had, something under an old key. */
    async keys(): Promise<string[]> {
      const journalled = backend.journal?.keys().filter((key) => routes.from(key).length) ?? [];
      await Promise.all(journalled.map((key) => settledText(context, key)));
      const known = [...((await storage.keys?.()) ?? []), ...(await copies.flaggedKeys())];
      const found = new Set([...known.flatMap(routes.successors), ...(await checkpoints.keys())]);
      // The set grows as it is walked, which follows one move after another.
      for (const key of found) for (const next of routes.successors(key)) found.add(next);
      return [...found];
    },
  };
}
