// The connection to our IndexedDB database. The database's version is the version of its format.
export const TABLES = ["drafts", "originals", "revision"] as const;

const TRY_MILLISECONDS = 500;
const MOST_TRIES = 10;

let connection: Promise<IDBDatabase> | undefined;
let wasSilent = false;

/** The next `connect` starts afresh. */
export function disconnect(): void {
  connection = undefined;
}

export function connect(): Promise<IDBDatabase> {
  connection ??= open().catch((error) => {
    disconnect();
    throw error;
  });
  return connection;
}

/** Safari sometimes never answers a request to open, so this asks again until one is answered. */
function open(): Promise<IDBDatabase> {
  let timer: ReturnType<typeof setInterval>;
  let isAnswered = false;
  return new Promise<IDBDatabase>((resolve, reject) => {
    function ask(): void {
      const request = indexedDB.open("portside", 1);
      request.onupgradeneeded = () => {
        for (const table of TABLES) request.result.createObjectStore(table);
      };
      request.onerror = () => reject(request.error);
      request.onsuccess = () => {
        const database = request.result;
        wasSilent = false;
        if (isAnswered) return database.close();
        // Somebody is clearing the site's data. Let them, and connect again afterwards.
        database.onclose = database.onversionchange = () => {
          database.close();
          disconnect();
        };
        resolve(database);
      };
    }
    ask();
    // Once a whole round has had no answer, later saves do not wait that long again.
    let triesLeft = wasSilent ? 1 : MOST_TRIES;
    timer = setInterval(() => {
      if (--triesLeft) return ask();
      wasSilent = true;
      reject(new DOMException("IndexedDB does not answer", "UnknownError"));
    }, TRY_MILLISECONDS);
  }).finally(() => {
    isAnswered = true;
    clearInterval(timer);
  });
}
