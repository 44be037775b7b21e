// The browser keeps the memory of a Python that has just started, so the next one need not start.
// It holds nothing of any project or user. Whatever goes wrong here only makes a start slower.
import { digest } from "./download.js";
import type { Memory } from "./emscripten.js";

const CACHE = "portside-python";
// The write waits until the first draft is likely to be stored, so that they do not compete.
const WRITE_AFTER_MILLISECONDS = 300;
// Drafts' originals share the site's quota, and a snapshot must never take their room. A browser
// that cannot say how much is free keeps none.
const FREE_BYTES_NEEDED = 200e6;

export interface Snapshot {
  /** Nothing, if there is none or it is damaged. */
  read(): Promise<Memory | undefined>;
  /** Take this one's place, and that of any other runtime's. `copy` is called at once, or never. */
  write(copy: () => Memory): void;
}

/** `runtime` names every file and all the code that went into the start. */
export function snapshotOf(runtime: string[]): Snapshot {
  // Python reads these from the browser as it starts.
  const year = new Date().getFullYear();
  const zone = [0, 6].map((month) => new Date(year, month).getTimezoneOffset());
  const key = [runtime, globalThis.navigator?.userAgent, globalThis.navigator?.language, zone];
  const address = new URL(`snapshot?${encodeURIComponent(key.join(" "))}`, location.href);
  const checksum = async (memory: Memory) => (await Promise.all(memory.map(digest))).join();

  async function read(): Promise<Memory | undefined> {
    const response = await caches.match(address, { cacheName: CACHE });
    if (!response) return;
    const bytes = new Uint8Array(await response.arrayBuffer());
    const below = Number(response.headers.get("Bytes-Below-Stack"));
    const memory: Memory = [bytes.subarray(0, below), bytes.subarray(below)];
    if ((await checksum(memory)) === response.headers.get("Checksum")) return memory;
  }

  async function write(memory: Memory): Promise<void> {
    await caches.delete(CACHE);
    const { quota = 0, usage = 0 } = await navigator.storage.estimate();
    if (quota - usage < FREE_BYTES_NEEDED) return;
    const headers = {
      "Bytes-Below-Stack": `${memory[0].length}`,
      Checksum: await checksum(memory),
    };
    await (await caches.open(CACHE)).put(address, new Response(new Blob(memory), { headers }));
  }

  return {
    read: () => read().catch(() => undefined),
    write(copy) {
      // Node has no such storage, and nor has a plain-http page.
      if (!globalThis.navigator?.storage?.estimate) return;
      const memory = copy();
      setTimeout(() => write(memory).catch(() => {}), WRITE_AFTER_MILLISECONDS);
    },
  };
}
