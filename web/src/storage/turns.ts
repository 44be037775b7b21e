// This tab's work on one key happens in the order in which it was asked for.
const lastTurns = new Map<string, Promise<unknown>>();

/** Run `task` after this tab's earlier tasks for the key. */
export function inTurn<T>(key: string, task: () => Promise<T>): Promise<T> {
  const result = (lastTurns.get(key) ?? Promise.resolve()).then(task);
  const leave = (): unknown => lastTurns.get(key) === turn && lastTurns.delete(key);
  const turn = result.then(leave, leave);
  lastTurns.set(key, turn);
  return result;
}

/** Wait for the tasks that have been asked for so far, on the keys that match. */
export function afterTurns(matches: (key: string) => boolean): Promise<unknown> {
  return Promise.all([...lastTurns].map(([key, turn]) => matches(key) && turn));
}
