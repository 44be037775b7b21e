// Reading and writing our IndexedDB tables.
import { connect, disconnect, type TABLES } from "./connection.js";

type Table = (typeof TABLES)[number];

interface Step {
  read(store: IDBObjectStore): IDBRequest;
  work(found: never, store: IDBObjectStore): unknown;
}

/** How long to wait for another tab to let go of a table, and for our own work to end. */
const PATIENCE_SECONDS = 5;
const STALL_SECONDS = 60;

/** The steps that were asked for in this task, by table and mode, which share one transaction. */
const batches = new Map<string, { steps: Step[]; results: Promise<unknown[]> }>();
/** How many steps have run on each table. While that grows, no hung tab is holding the table. */
const progress: Partial<Record<Table, number>> = {};

export function isTimeout(error: unknown): boolean {
  return (error as Error | null)?.name === "TimeoutError";
}

/**
 * Make the `read` request and pass its result to `work`, with no other tab in between.
 * Rejects with a TimeoutError, having done nothing, if a tab that hangs holds the table.
 */
export async function transact<Found, Result>(
  table: Table,
  mode: IDBTransactionMode,
  read: Step["read"],
  work: (found: Found, store: IDBObjectStore) => Result,
): Promise<Result> {
  let batch = batches.get(table + mode);
  if (!batch) {
    const steps: Step[] = [];
    const results = begin(table, mode)
      .finally(() => batches.delete(table + mode))
      .then((transaction) => run(transaction, table, steps));
    batch = { steps, results };
    batches.set(table + mode, batch);
  }
  const index = batch.steps.push({ read, work }) - 1;
  return (await batch.results)[index] as Result;
}

async function begin(table: Table, mode: IDBTransactionMode): Promise<IDBTransaction> {
  // The revision guards against other tabs, not against a power cut.
  const options = { durability: table === "revision" ? "relaxed" : "strict" } as const;
  const database = await connect();
  try {
    return database.transaction(table, mode, options);
  } catch {
    disconnect(); // The browser may have closed the connection without telling us.
    return (await connect()).transaction(table, mode, options);
  }
}

function run(transaction: IDBTransaction, table: Table, steps: Step[]): Promise<unknown[]> {
  let timer: ReturnType<typeof setInterval>;
  return new Promise<unknown[]>((resolve, reject) => {
    const store = transaction.objectStore(table);
    const results: unknown[] = [];
    let [seconds, seen] = [0, progress[table]];
    let hasGivenUp = false;
    // Time is counted in ticks, so that time in which this page was frozen does not count.
    timer = setInterval(() => {
      seconds = seen === progress[table] ? seconds + 1 : 0;
      seen = progress[table];
      if (seconds < (results.length ? STALL_SECONDS : PATIENCE_SECONDS)) return;
      hasGivenUp = true;
      reject(new DOMException("IndexedDB is busy", "TimeoutError"));
    }, 1000);
    transaction.oncomplete = () => resolve(results);
    transaction.onabort = () => {
      disconnect(); // Safari aborts every later transaction of a connection that it has lost.
      reject(transaction.error);
    };

    // One step at a time, so that each reads what the one before it wrote.
    function next(): void {
      const step = steps[results.length];
      if (!step) {
        transaction.commit();
        return;
      }
      const request = step.read(store);
      request.onsuccess = () => {
        if (hasGivenUp) return; // The caller has been told that nothing was done.
        progress[table] = (progress[table] ?? 0) + 1;
        try {
          results.push(step.work(request.result as never, store));
          next();
        } catch (error) {
          reject(error);
          transaction.abort();
        }
      };
    }
    next();
  }).finally(() => clearInterval(timer));
}

export function idbStorage(table: Table) {
  function write(store: IDBObjectStore, key: string, next: string | null): true {
    if (next === null) store.delete(key);
    else store.put(next, key);
    return true;
  }
  const read = <T>(request: Step["read"]) =>
    transact(table, "readonly", request, (found: T) => found);
  // The count is not used. Its answer says that the table is ours, without reading a large text.
  const overwrite = (key: string, next: string | null) =>
    transact(
      table,
      "readwrite",
      (store) => store.count(key),
      (_, store) => write(store, key, next),
    );
  return {
    name: "indexedDB",
    getItem: async (key: string) => (await read<string>((store) => store.get(key))) ?? null,
    setItem: overwrite,
    removeItem: (key: string) => overwrite(key, null),
    keys: (prefix?: string) =>
      read<string[]>((store) =>
        store.getAllKeys(prefix ? IDBKeyRange.bound(prefix, `${prefix}\uffff`) : null),
      ),
    swap: (key: string, expected: string | null, next: string | null) =>
      transact(
        table,
        "readwrite",
        (store) => store.get(key),
        (text: string | undefined, store) => (text ?? null) === expected && write(store, key, next),
      ),
  };
}
