// Fetch assets side by side, with progress, and refuse any that is not the one that was bundled.
import { sha256 } from "@noble/hashes/sha2.js";
import type { Progress } from "../types.js";
import type { Asset } from "./manifest.js";

const REPORT_MILLISECONDS = 50;
const ELSEWHERE = ". Check the network, the CORS headers of that origin, and `connect-src`";

export function createDownloader(assets: string, report: (progress: Progress) => void) {
  const downloads = new Map<string, Promise<Uint8Array<ArrayBuffer>>>();
  const progress = { loaded: 0, total: 0 };
  let reportedAt = 0;
  const streamed = new Map<string, Promise<WebAssembly.Module | undefined>>();

  async function receive(asset: Asset, cache: RequestCache) {
    const response = await fetch(new URL(asset.file, assets), { cache }).catch((error) => {
      // A browser gives the same bare error for all three causes.
      const hint =
        assets.startsWith(`${location.origin}/`) || location.protocol === "file:" ? "" : ELSEWHERE;
      throw new Error(error.message + hint);
    });
    if (!response.ok || !response.body) throw new Error(`HTTP status ${response.status}`);
    if (asset.file.endsWith(".wasm")) {
      // The wasm is compiled as it arrives, but it runs only once its hash is checked.
      const compiled = WebAssembly.compileStreaming(response.clone()).catch(() => undefined);
      streamed.set(asset.file, compiled);
    }
    const bytes = new Uint8Array(asset.size);
    const reader = response.body.getReader();
    let size = 0;
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      if (size + chunk.value.length > asset.size) break;
      bytes.set(chunk.value, size);
      size += chunk.value.length;
      progress.loaded += chunk.value.length;
      if (progress.loaded === progress.total || Date.now() - reportedAt > REPORT_MILLISECONDS) {
        reportedAt = Date.now();
        report(progress);
      }
    }
    reader.cancel();
    if ((await digest(bytes)) === asset.sha256) return bytes;
    progress.loaded -= size;
  }

  async function download(asset: Asset, after?: Promise<unknown>) {
    progress.total += asset.size;
    await after;
    try {
      // A name has one content, so any cached copy will do, unless a broken deploy was cached.
      const bytes =
        (await receive(asset, "force-cache").catch(() => {})) ?? (await receive(asset, "reload"));
      if (!bytes) throw new Error("it is not the file that was bundled");
      return bytes;
    } catch (cause) {
      throw new Error(`${asset.file}: ${(cause as Error).message}`, { cause });
    }
  }

  /** With `after`, the request waits, so that it takes no bandwidth from what is needed sooner. */
  function read(asset: Asset, after?: Promise<unknown>) {
    const started = downloads.get(asset.file) ?? download(asset, after);
    downloads.set(asset.file, started);
    return started;
  }

  async function compile(wasm: Asset): Promise<WebAssembly.Module> {
    const bytes = await read(wasm);
    // Streaming needs a MIME type that not every host sends.
    return (await streamed.get(wasm.file)) ?? WebAssembly.compile(bytes);
  }

  return { read, compile };
}

export async function digest(bytes: Uint8Array<ArrayBuffer>): Promise<string> {
  // A plain-http page has no `crypto.subtle`.
  const hash = crypto.subtle ? await crypto.subtle.digest("SHA-256", bytes) : sha256(bytes);
  return Array.from(new Uint8Array(hash), (byte) => byte.toString(16).padStart(2, "0")).join("");
}
