// The worker. `portside bundle` puts the manifest in front of it.
import { createLoader, type Loader } from "./loader.js";
import type { Asset, Manifest, Stage } from "./manifest.js";
import type { Batch, Job, Message, Reply } from "./protocol.js";
import { mayBeFromCutting, type Need, type Python, startPython } from "./python.js";

declare const PORTSIDE_MANIFEST: Manifest;

const manifest = PORTSIDE_MANIFEST;
const wider = { ...manifest.lean, archives: [...manifest.lean.archives, ...manifest.more] };
const post = (message: Message) => postMessage(message);

let load: Loader;
let python: Python | undefined;
let queue = Promise.resolve();

/** This also tells the page that the porter's clock has stopped. */
function announce(assets: Asset[]): void {
  post({ progress: { loaded: 0, total: assets.reduce((sum, { size }) => sum + size, 0) } });
}

async function start(stage: Stage): Promise<Python> {
  python = undefined;
  announce([stage.wasm, stage.stdlib]);
  try {
    python = await startPython(load, manifest, stage);
  } catch (error) {
    // Some browser may start Python by another path than those that the lean wasm was tested in.
    if (stage.lean && mayBeFromCutting(error)) return start(manifest.full);
    throw error;
  }
  return python;
}

async function addMore(to: Python): Promise<Python> {
  announce(manifest.more);
  await load.add(to.instance, manifest.more);
  python = { ...to, stage: wider };
  return python;
}

function run(on: Python, job: Job): Reply | Need {
  post({ started: true });
  try {
    return on.run(job);
  } catch (error) {
    post({ crashed: `Python stopped: ${`${error}`.trim().split("\n").at(-1)?.slice(0, 200)}` });
    throw error;
  }
}

/** Porters are pure, so a job that found something missing can simply run again. */
async function answer(job: Job): Promise<Reply> {
  const first = python ?? (await start(manifest.lean));
  let reply = run(first, job);
  if (first.stage === manifest.lean) {
    if (reply === "more") reply = run(await addMore(first), job);
    else if (reply === "restart") reply = run(await start(wider), job);
  }
  return typeof reply === "string" ? (run(await start(manifest.full), job) as Reply) : reply;
}

async function work(jobs: Job[]): Promise<void> {
  for (const job of jobs) post({ reply: await answer(job) });
}

self.onmessage = ({ data }: MessageEvent<Batch>) => {
  load ??= createLoader(manifest, data.assets, (progress) => post({ progress }));
  queue = queue.then(() => work(data.jobs));
  queue.catch((error) => post({ unavailable: `${error?.message ?? error}` }));
};
