// Start Python from checked downloads. It is the one loader for the browser, for Node and for the
// bundle's own check.
import type { Progress } from "../types.js";
import { createDownloader } from "./download.js";
import { type Glue, type Instance, instantiate, type Memory } from "./emscripten.js";
import type { Asset, Manifest, Stage } from "./manifest.js";
import { snapshotOf } from "./snapshot.js";

// Storage may never answer, so a snapshot that is this much later than the wasm is not waited for.
const SNAPSHOT_GRACE_MILLISECONDS = 200;

export interface Loader {
  /** Portside's core is imported, and the stage's archives are unpacked. */
  start(stage: Stage): Promise<Instance>;
  /** Unpack more archives into a Python that is running. */
  add(instance: Instance, archives: Asset[]): Promise<void>;
}

/** The glue script is taken from beside the worker, and all else from the address `assets`. */
export function createLoader(
  manifest: Manifest,
  assets: string,
  report: (progress: Progress) => void,
): Loader {
  const { read, compile } = createDownloader(assets, report);
  const readAll = (files: Asset[]) => Promise.all(files.map((asset) => read(asset)));

  async function prepare(stage: Stage): Promise<Instance> {
    const hashes = [stage.wasm, stage.stdlib, ...stage.core].map(({ sha256 }) => sha256);
    const snapshot = stage.lean ? snapshotOf([manifest.loader, stage.glue, ...hashes]) : undefined;
    const kept = snapshot?.read();
    // Python's own start needs none of the core, so that is fetched meanwhile, after the wasm.
    // A start from a snapshot takes no time, so then nothing waits.
    const arrived = read(stage.wasm);
    const turn = Promise.race([arrived, kept?.then<unknown>((found) => found ?? arrived)]);
    const core = Promise.all(stage.core.map((asset) => read(asset, turn)));
    core.catch(() => {}); // It is awaited below, unless something else has failed before.
    const [wasm, glue, stdlib] = await Promise.all([
      compile(stage.wasm),
      importGlue(stage.glue),
      read(stage.stdlib),
    ]);

    async function withCore(memory?: Memory): Promise<Instance> {
      const instance = await instantiate(glue, wasm, stdlib, memory);
      for (const archive of await core) instance.unpack(archive, ".");
      if (stage.connectsJavaScript) instance.connectJavaScript();
      instance.call("prepare"); // In a snapshot this is done already, so it only tries that out.
      return instance;
    }

    const late = new Promise<undefined>((resolve) => {
      setTimeout(resolve, SNAPSHOT_GRACE_MILLISECONDS);
    });
    const memory = await Promise.race([kept, late]);
    const restored = memory && (await withCore(memory).catch(() => undefined));
    if (restored) return restored;
    const started = await withCore();
    // No porter and no document has reached this Python yet, not even as a file.
    snapshot?.write(started.copyMemory);
    return started;
  }

  async function add(instance: Instance, archives: Asset[]): Promise<void> {
    for (const archive of await readAll(archives)) instance.unpack(archive, "site-packages");
  }

  return {
    async start(stage) {
      const [instance] = await Promise.all([prepare(stage), readAll(stage.archives)]);
      await add(instance, stage.archives);
      return instance;
    },
    add,
  };
}

async function importGlue(file: string): Promise<Glue> {
  try {
    return (await import(new URL(file, location.href).href)).default;
  } catch (cause) {
    // The browser's own error is a TypeError, which would look like a fault of the lean glue.
    throw new Error(`${file}: ${(cause as Error).message}`, { cause });
  }
}
