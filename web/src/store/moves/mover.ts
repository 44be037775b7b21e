// Running a move. Each new key is created only if it is absent, and its checkpoint is set last,
// so a tab may end after any write, and the next one simply runs the move again.
import { asSaveError } from "../../errors.js";
import type { RunMove } from "../../porting/move.js";
import { inTurn } from "../../storage/turns.js";
import { fingerprint, RESERVED, succeeds } from "../../storage/web.js";
import type { Failure, Reason } from "../../types.js";
import type { Context } from "../context.js";
import type { SignIn } from "../kept/deletions.js";
import { settledText } from "../settle.js";
import { type Checkpoint, isBehind } from "./checkpoints.js";
import type { OldKeys } from "./old-keys.js";
import type { Route, Routes } from "./routes.js";

/** A text that did not reach its new key. With a failure, it is what the old keys hold. */
export interface Stranded {
  text: string;
  failure?: Failure;
}

type Texts = (string | null)[];

/** A route, with a sign-in for each of its targets, and the legs that lead to each of its sources. */
interface Leg {
  route: Route;
  signIns: SignIn[];
  earlier: Leg[][];
}

/** Gives a function that runs every due move to a key. */
export function createMover(context: Context, routes: Routes, oldKeys: OldKeys, runMove: RunMove) {
  const { backend, copies, deletions } = context;
  const { storage } = backend;
  const { checkpoints } = oldKeys;

  async function create(key: string, text: string | null, isWanted: () => boolean) {
    const write = backend.writer(key)(text);
    return write.commit(null, isWanted).finally(write.abandon);
  }

  /** A write that does nothing, but first waits until this tab sees what the others have written. */
  const catchUp = (key: string) => create(key, null, () => false);

  async function call({ move, name }: Route, texts: Texts) {
    const consulted = await Promise.all(move.consults.map((key) => storage.getItem(key)));
    return runMove(move, name, [...texts, ...consulted]);
  }

  /** Says whether the copy is safe. */
  async function offer(signIn: SignIn, text: string, reason: Reason): Promise<boolean> {
    if ((await storage.getItem(signIn.key)) === text) return true;
    return !!(await copies.keepConflict(signIn, text, reason, {}))?.persisted;
  }

  async function setCheckpoint(route: Route, signIn: SignIn, checkpoint: Checkpoint) {
    if (signIn.isOver()) return;
    await checkpoints.write(route, signIn.key, checkpoint);
    // The user deleted the draft meanwhile, and this may have replaced the checkpoint that says so.
    if (signIn.isOver()) await oldKeys.forget(signIn.key);
  }

  /** Store the text, or offer it as a conflict copy. Says false if the storage is too full. */
  async function deliver(route: Route, signIn: SignIn, text: string, from: string[]) {
    try {
      if (!(await create(signIn.key, text, () => !signIn.isOver()))) {
        // Another tab may have finished this move, and its user may have edited the draft since.
        const now = await checkpoints.read(route, signIn.key);
        if (signIn.isOver() || !(now?.parked || isBehind(now, from))) return true;
        if (!(await offer(signIn, text, "conflict"))) return true;
      }
    } catch (error) {
      if (asSaveError(error).reason === "quota") return false;
      throw error;
    }
    await succeeds(() => setCheckpoint(route, signIn, { from, result: fingerprint(text) }));
    return true;
  }

  /** Gives the text that is still parked. */
  async function unpark(route: Route, signIn: SignIn): Promise<string | undefined> {
    const { parked, from = [] } = (await checkpoints.read(route, signIn.key)) ?? {};
    if (!parked || deletions.isDeleted(signIn.key, parked.signIn)) return;
    return (await deliver(route, signIn, parked.text, from)) ? undefined : parked.text;
  }

  /** Give one new key its share of the results. Gives the text if it had no room anywhere. */
  async function receive(route: Route, signIn: SignIn, text: string | null, from: string[]) {
    const before = await checkpoints.read(route, signIn.key);
    if (!isBehind(before, from)) return;
    // A text that is parked has no other copy, so it must have a place before another takes over.
    const earlier = await unpark(route, signIn);
    if (earlier !== undefined && !(await offer(signIn, earlier, "conflict"))) return earlier;
    const result = fingerprint(text);
    // After a split, an edit in the old release may have been to the other half alone.
    if (text === null || result === before?.result) {
      await succeeds(() => setCheckpoint(route, signIn, { from, result }));
    } else if (!(await deliver(route, signIn, text, from))) {
      // Once it is parked, the old keys can give up their room.
      const parked = { text, signIn: signIn.number };
      if (!(await succeeds(() => setCheckpoint(route, signIn, { from, result, parked })))) {
        return text;
      }
    }
  }

  /** The edits that the old release could not save are moved too, and stay conflict copies. */
  async function carryConflicts(route: Route, signIns: SignIn[], texts: Texts): Promise<void> {
    for (const [index, source] of route.sources.entries()) {
      for (const copy of await copies.conflicts(source)) {
        const text = await copy.read();
        if (text === null) continue;
        const edited = texts.map((other, at) => (at === index ? text : other));
        const results = copy.reason === "fragment" ? undefined : await call(route, edited);
        if (isOffline(results)) return;
        let isSafe = true;
        for (const [at, signIn] of signIns.entries()) {
          const moved = Array.isArray(results) ? (results[at] ?? null) : text;
          const { result, isDeleted } = (await checkpoints.read(route, signIn.key)) ?? {};
          if (isDeleted || deletions.isDeleted(signIn.key, copy.signIn)) continue;
          if (moved === null || fingerprint(moved) === result) continue;
          const reason = Array.isArray(results) ? copy.reason : "fragment";
          if (!(await offer(signIn, moved, reason))) isSafe = false;
        }
        if (isSafe) await succeeds(() => copies.remove(source, ({ name }) => name === copy.name));
      }
    }
  }

  async function follow(leg: Leg, key: string): Promise<Stranded | undefined> {
    const { route, signIns } = leg;
    const own = signIns[route.targets.indexOf(key)] as SignIn;
    const texts: Texts = [];
    const stored: Texts = [];
    for (const [index, source] of route.sources.entries()) {
      const earlier = await run(source, leg.earlier[index]);
      const text = await settledText(context, source);
      if (text === null && earlier?.failure) return earlier;
      stored.push(text);
      texts.push(text ?? earlier?.text ?? null);
    }
    const from = texts.map(fingerprint);
    const checkpoint = await checkpoints.read(route, key);
    let stranded: string | undefined;

    if (isBehind(checkpoint, from)) {
      const results = await call(route, texts);
      await catchUp(key);
      if (own.isOver()) return;
      // While Python was starting, the old release may have saved.
      const now = await Promise.all(route.sources.map((source) => storage.getItem(source)));
      if (now.some((text, index) => text !== stored[index])) return follow(leg, key);
      if (!Array.isArray(results)) {
        const text = asOneText(route, texts);
        const isLasting = !isOffline(results) && (await storage.getItem(key)) !== null;
        // The draft itself can open, and the edit that cannot be moved can still be downloaded.
        if (isLasting && (await offer(own, text, "fragment"))) {
          await succeeds(() => setCheckpoint(route, own, { ...checkpoint, from }));
        }
        return { text, failure: results };
      }
      for (const [index, signIn] of signIns.entries()) {
        const left = await receive(route, signIn, results[index] ?? null, from);
        if (signIn === own) stranded = left;
      }
    } else if (checkpoint && (await storage.getItem(key)) === null) {
      // Another tab may have just stored the text that it had parked.
      await catchUp(key);
    }

    await carryConflicts(route, signIns, texts);
    for (const signIn of signIns) {
      const left = await unpark(route, signIn);
      if (signIn === own) stranded ??= left;
    }
    for (const target of route.targets) {
      if ((await checkpoints.read(route, target))?.isDeleted) await oldKeys.erase(route);
    }
    return stranded === undefined ? undefined : { text: stranded };
  }

  /** Every sign-in is taken at once, so that a sign-out at any later moment stops the writes. */
  function legsTo(key: string): Leg[] {
    return routes.to(key).map((route) => ({
      route,
      signIns: route.targets.map((target) => deletions.signIn(target)),
      earlier: route.sources.map(legsTo),
    }));
  }

  async function run(key: string, legs = legsTo(key)): Promise<Stranded | undefined> {
    let stranded: Stranded | undefined;
    for (const leg of legs) {
      const left = await inTurn(backend.scope, RESERVED + leg.route.sources[0], () =>
        follow(leg, key),
      ).catch(
        // A draft that is stored must open, even while its old keys cannot be dealt with.
        async (error) =>
          (await storage.getItem(key)) === null ? Promise.reject(error) : undefined,
      );
      stranded ??= left;
    }
    return stranded;
  }

  return (key: string) => run(key);
}

function isOffline(results?: Texts | Failure): boolean {
  return !Array.isArray(results) && results?.status === "runtime-unavailable";
}

/** What the user can download: the one old text as it is, or several under their keys. */
function asOneText({ sources }: Route, texts: Texts): string {
  if (sources.length === 1) return texts[0] as string;
  return JSON.stringify(Object.fromEntries(sources.map((key, index) => [key, texts[index]])));
}
