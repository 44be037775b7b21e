// The worker. `portside bundle` puts the manifest in front of it.
import { loadPyodide } from "pyodide";
import { createDownloader } from "./download.js";
import type { Job, Message, Reply } from "./protocol.js";
import {
  forPyodide,
  type Host,
  type Manifest,
  type Python,
  type Stage,
  startPython,
} from "./python.js";

declare const PORTSIDE_MANIFEST: Manifest;

const manifest = PORTSIDE_MANIFEST;
const post = (message: Message) => postMessage(message);
const { read, compile } = createDownloader((progress) => post({ progress }));

const host: Host = {
  read,
  // Pyodide's own loader never settles if the wasm fails, so every way to fail rejects here.
  loadPyodide: (stdlib, options) =>
    new Promise((resolve, reject) => {
      const compiled = compile(manifest.wasm);
      Promise.all([compiled, read(stdlib)]).catch(reject);
      globalThis.fetch = async (url) =>
        new Response(`${url}`.endsWith(".wasm") ? null : await forPyodide(read(stdlib)));
      WebAssembly.instantiateStreaming = (_, imports) => {
        const instantiated = compiled.then(async (module) => ({
          module,
          instance: await WebAssembly.instantiate(module, imports),
        }));
        instantiated.catch(reject);
        return instantiated;
      };
      const indexURL = new URL(".", import.meta.url).href;
      import(indexURL + manifest.glue)
        .then((glue) => loadPyodide({ ...options, indexURL, createPyodideModule: glue.default }))
        .then(resolve, reject);
    }),
};

let python: Python | undefined;
let queue = Promise.resolve();

async function start(stage: Stage): Promise<Python> {
  python = undefined;
  // Tells the page that the porter's clock has stopped.
  post({ progress: { loaded: 0, total: manifest.wasm.size + stage.stdlib.size } });
  python = await startPython(host, manifest, stage);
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

self.onmessage = ({ data }: MessageEvent<Job[]>) => {
  queue = queue.then(() => work(data));
  queue.catch((error) => post({ unavailable: `${error?.message ?? error}` }));
};
