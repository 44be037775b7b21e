// Make a Node thread look like a web worker, so that Python starts by the browser's own code.
import { readFile } from "node:fs/promises";

/** Call this before Python starts, and only in a thread that runs nothing else. */
export function actAsWebWorker(script: URL): void {
  // Pyodide looks for `process` to choose its Node code, which needs npm packages that a bundle
  // does not have, and would let a porter do more than it can in a browser.
  Reflect.deleteProperty(globalThis, "process");
  Object.assign(globalThis, {
    self: globalThis,
    WorkerGlobalScope: Object,
    location: script,
    fetch: fetchFile,
  });
}

async function fetchFile(url: URL): Promise<Response> {
  const type = url.pathname.endsWith(".wasm") ? "application/wasm" : "application/octet-stream";
  return new Response(await readFile(url), { headers: { "Content-Type": type } });
}
