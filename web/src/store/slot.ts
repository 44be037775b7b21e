// One opened draft's place in storage. Every write goes through here, in the order it was asked.
import { asSaveError, conflict, SaveError } from "../errors.js";
import type { Issue } from "../types.js";
import type { Context } from "./context.js";

const queues = new Map<string, Promise<unknown>>();

/** Run `task` after this tab's earlier writes to the key. */
export function inTurn<T>(key: string, task: () => Promise<T>): Promise<T> {
  const result = (queues.get(key) ?? Promise.resolve()).then(task);
  const leave = (): unknown => queues.get(key) === tail && queues.delete(key);
  const tail = result.then(leave, leave);
  queues.set(key, tail);
  return result;
}

export type WriteBack = "written" | "not-written" | "changed";
export type Slot = ReturnType<typeof createSlot>;

export function createSlot(context: Context, key: string, opened: string | null) {
  const { originals, notices, clears } = context;
  const prepare = context.backend.writer(key);
  let stored = opened;
  /** The stored text is an original's, or came from one by write-backs alone. */
  let kept = false;
  /** Reasons to think that the stored text holds something that the app's document does not. */
  const precious = new Set<object>();
  /** Issues that have no notice yet, because their port was not written back. */
  let unnoted: Issue[] = [];

  /** Until the function that it returns is called, only a kept text may be replaced. */
  function protect(): () => void {
    const reason = {};
    precious.add(reason);
    return () => precious.delete(reason);
  }

  /** The next write stores their notice. */
  function note(lossy: boolean, issues: Issue[]): void {
    unnoted = [...unnoted, ...issues.filter(({ severity }) => lossy || severity !== "info")];
  }

  async function keep(anywhere: boolean): Promise<boolean> {
    if (kept || stored === null) return true;
    kept = await originals.keep(key, stored, anywhere);
    // A draft that was discarded meanwhile must not live on as an original.
    if (kept && (await context.read(key)) === null) await originals.forget((of) => of === key);
    return kept;
  }

  function replace(next: string | null): Promise<void> {
    // A draft that was never stored has no text whose removal would make its save a conflict.
    const cleared = () => next !== null && context.clears !== clears;
    if (cleared()) return Promise.reject(conflict(key));
    const reasons = [...precious];
    const write = prepare(
      next,
      next === null ? undefined : { stored, keep: !kept && !!precious.size },
    );
    return inTurn(key, async () => {
      try {
        if (reasons.some((reason) => precious.has(reason)) && !(await keep(true))) {
          throw new SaveError("quota", `There is no room to keep the original of ${key}`);
        }
        if (cleared() || !(await write.commit(stored))) throw conflict(key);
      } catch (error) {
        write.abandon();
        throw asSaveError(error);
      }
      stored = next;
      kept = false;
      for (const reason of reasons) precious.delete(reason);
      if (next === null) notices.remove(key, notices.read(key));
      else notices.add(key, unnoted);
      unnoted = [];
    });
  }

  return {
    protect,
    note,
    save: (text: string) => replace(text),
    remove: () => replace(null),

    /** Keep the stored text now, while there is time. */
    shelve: () => inTurn(key, () => keep(false)).catch(() => false),

    acknowledge(issues: Issue[]): void {
      unnoted = [];
      notices.remove(key, issues);
    },

    writeBack(text: string, lossy: boolean, issues: Issue[]): Promise<WriteBack> {
      if (lossy) protect();
      note(lossy, issues);
      const write = prepare(text);
      return inTurn(key, async (): Promise<WriteBack> => {
        const safe = (await keep(false)) || !precious.size;
        // The notice goes first: after the write, nothing else says what was lost.
        if (!safe || !notices.add(key, unnoted)) return "not-written";
        // Another tab that ported the same text has written the same result.
        if (!(await write.commit(stored)) && (await context.read(key)) !== text) {
          notices.remove(key, unnoted);
          return "changed";
        }
        stored = text;
        unnoted = [];
        return "written";
      })
        .catch((): WriteBack => "not-written")
        .finally(write.abandon);
    },
  };
}
