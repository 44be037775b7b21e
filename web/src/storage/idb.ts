// Our IndexedDB database. Its version is the version of this format.
export type Table = "drafts" | "originals" | "revision";

const PATIENCE_SECONDS = 5;
let opened: Promise<IDBDatabase> | undefined;

function connect(): Promise<IDBDatabase> {
  opened ??= new Promise<IDBDatabase>((resolve, reject) => {
    const request = indexedDB.open("portside", 1);
    request.onupgradeneeded = () => {
      for (const table of ["drafts", "originals", "revision"])
        request.result.createObjectStore(table);
    };
    request.onerror = () => reject(request.error);
    request.onsuccess = () => {
      const database = request.result;
      // Somebody is clearing site data: let them, and connect again afterwards.
      database.onclose = database.onversionchange = () => {
        database.close();
        opened = undefined;
      };
      resolve(database);
    };
  });
  return opened;
}

/**
 * Read `key` (or every key) and pass it to `work`, all in one transaction.
 * Rejects with a TimeoutError if a tab that hangs holds the table.
 */
export function transact<Read, Result>(
  table: Table,
  mode: IDBTransactionMode,
  key: string | undefined,
  work: (read: Read, store: IDBObjectStore) => Result,
): Promise<Result> {
  let timer: ReturnType<typeof setInterval>;
  return new Promise<Result>((resolve, reject) => {
    let seconds = 0;
    // Counted in ticks, so that time in which this page was frozen does not count.
    timer = setInterval(() => {
      if (++seconds === PATIENCE_SECONDS)
        reject(new DOMException("IndexedDB is busy", "TimeoutError"));
    }, 1000);
    const begin = (database: IDBDatabase) => {
      // The revision guards against other tabs, not against a power cut.
      const durability = table === "revision" ? "relaxed" : "strict";
      const transaction = database.transaction(table, mode, { durability });
      const store = transaction.objectStore(table);
      const request = key === undefined ? store.getAllKeys() : store.get(key);
      transaction.onabort = () => reject(transaction.error);
      request.onsuccess = () => {
        clearInterval(timer);
        if (seconds >= PATIENCE_SECONDS) return; // The caller has been told that nothing was done.
        try {
          const result = work(request.result, store);
          transaction.oncomplete = () => resolve(result);
          transaction.commit();
        } catch (error) {
          reject(error);
        }
      };
    };
    connect()
      .then(begin)
      .catch(() => {
        opened = undefined; // The browser may have closed the connection without telling us.
        return connect().then(begin);
      })
      .catch(reject);
  }).finally(() => clearInterval(timer));
}

export function idbStorage(table: Table) {
  const write = (key: string, next: string | null, accepts: (text: string | null) => boolean) =>
    transact(table, "readwrite", key, (text: string | undefined, store) => {
      if (!accepts(text ?? null)) return false;
      if (next === null) store.delete(key);
      else store.put(next, key);
      return true;
    });
  return {
    name: "indexedDB",
    getItem: (key: string) => transact(table, "readonly", key, (text?: string) => text ?? null),
    setItem: (key: string, text: string) => write(key, text, () => true),
    removeItem: (key: string) => write(key, null, () => true),
    keys: () => transact(table, "readonly", undefined, (keys: string[]) => keys),
    swap: (key: string, expected: string | null, next: string | null) =>
      write(key, next, (text) => text === expected),
  };
}
