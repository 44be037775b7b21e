// This tab's work on one key of one storage happens in the order in which it was asked for.
const MOST_SWAPS = 100;
const scopes = new Map<string, Map<string, Promise<unknown>>>();

/** Run `task` after this tab's earlier tasks for the key. `scope` is the storage's name. */
export function inTurn<T>(scope: string, key: string, task: () => Promise<T>): Promise<T> {
  const lastTurns = scopes.get(scope) ?? new Map<string, Promise<unknown>>();
  scopes.set(scope, lastTurns);
  const result = (lastTurns.get(key) ?? Promise.resolve()).then(task);
  const leave = (): unknown => lastTurns.get(key) === turn && lastTurns.delete(key);
  const turn = result.then(leave, leave);
  lastTurns.set(key, turn);
  return result;
}

/** Wait for the tasks that have been asked for so far, on the keys that match. */
export function afterTurns(scope: string, matches: (key: string) => boolean): Promise<unknown> {
  return Promise.all([...(scopes.get(scope) ?? [])].map(([key, turn]) => matches(key) && turn));
}

/** Repeat a compare-and-swap until it works. A storage that always refuses must not freeze the page. */
export async function untilSwapped(swap: () => Promise<boolean>): Promise<void> {
  for (let tries = 0; tries < MOST_SWAPS; tries++) if (await swap()) return;
  throw new Error(`The storage refused ${MOST_SWAPS} swaps in a row`);
}
