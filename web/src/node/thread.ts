// The bundle's node.cjs, which runs the browser's worker script in a Node thread. It is CommonJS so
// that index.js can load it without an `import`, which bundlers would follow into a browser build.
import { join, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { parentPort, Worker, workerData } from "node:worker_threads";
import type { Listeners, PythonWorker } from "../worker/protocol.js";
import { actAsWebWorker } from "./scope.js";

export function spawn(workerFile: string, { onmessage, onerror }: Listeners): PythonWorker {
  const assets = pathToFileURL(join(__dirname, "assets", sep)).href;
  const thread = new Worker(__filename, {
    workerData: { portsideWorker: assets + workerFile },
    // The app's flags are not meant for this thread, and some, such as --input-type, stop it.
    execArgv: [],
  });
  thread.on("message", onmessage).on("error", (error) => onerror(error.message));
  // While a job waits, the supervisor's deadline keeps the process alive. Nothing else may.
  thread.unref();
  return { send: (jobs) => thread.postMessage({ assets, jobs }), stop: () => thread.terminate() };
}

async function runWorker(script: URL): Promise<void> {
  actAsWebWorker(script);
  Object.assign(globalThis, {
    postMessage: (message: unknown) => parentPort?.postMessage(message),
  });
  await import(script.href);
  parentPort?.on("message", (data) => self.onmessage?.({ data } as MessageEvent));
}

// Test runners load this file in threads of their own, which have other data.
if (workerData?.portsideWorker) runWorker(new URL(workerData.portsideWorker));
