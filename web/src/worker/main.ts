// The worker. `portside bundle` puts the manifest in front of it.
import { createLoader, type Loader } from "./loader.js";
import type { Manifest, Stage } from "./manifest.js";
import type { Batch, Job, Message, Reply } from "./protocol.js";
import { type Python, startPython } from "./python.js";

declare const PORTSIDE_MANIFEST: Manifest;

const manifest = PORTSIDE_MANIFEST;
const post = (message: Message) => postMessage(message);

let load: Loader;
let python: Python | undefined;
let queue = Promise.resolve();

async function start(stage: Stage): Promise<Python> {
  python = undefined;
  // Tells the page that the porter's clock has stopped.
  post({ progress: { loaded: 0, total: manifest.wasm.size + stage.stdlib.size } });
  python = await startPython(load, manifest, stage);
  return python;
}

function run(on: Python, job: Job): Reply | undefined {
  post({ started: true });
  try {
    return on.run(job);
  } catch (error) {
    post({ crashed: `Python stopped: ${`${error}`.trim().split("\n").at(-1)?.slice(0, 200)}` });
    throw error;
  }
}

async function work(jobs: Job[]): Promise<void> {
  for (const job of jobs) {
    // Porters are pure, so a job that missed a module can simply run again, in a fresh Python.
    const reply =
      run(python ?? (await start(manifest.lean)), job) ?? run(await start(manifest.full), job);
    post({ reply: reply as Reply });
  }
}

self.onmessage = ({ data }: MessageEvent<Batch>) => {
  load ??= createLoader(manifest, data.assets, (progress) => post({ progress }));
  queue = queue.then(() => work(data.jobs));
  queue.catch((error) => post({ unavailable: `${error?.message ?? error}` }));
};
