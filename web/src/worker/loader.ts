// Start Pyodide from checked downloads. It is the one loader for the browser, for Node and for the
// bundle's own check.
import { unzipSync } from "fflate";
import { loadPyodide, type PyodideAPI } from "pyodide";
import type { Progress } from "../types.js";
import { createDownloader } from "./download.js";
import type { Asset, Manifest, Stage } from "./manifest.js";

export interface Loader {
  start(stage: Stage): Promise<PyodideAPI>;
  /** Unpack more archives into a Pyodide that is running. */
  add(pyodide: PyodideAPI, archives: Asset[]): Promise<void>;
  /** Whether the newest Pyodide has called a function that its wasm lacks, and so is dead. */
  hasTrapped(): boolean;
}

/** The glue script is taken from beside the worker, and all else from the address `assets`. */
export function createLoader(
  manifest: Manifest,
  assets: string,
  report: (progress: Progress) => void,
): Loader {
  const { read, compile } = createDownloader(assets, report);
  const indexURL = new URL(".", location.href).href;
  // Pyodide calls this to detect a classic worker, and Trusted Types reports that as a violation.
  Object.assign(globalThis, { importScripts: undefined });
  let site: string;
  let trapped = false;

  // Pyodide's own loader never settles if the wasm fails, so every way to fail rejects here.
  const start: Loader["start"] = (stage) =>
    new Promise((resolve, reject) => {
      trapped = false;
      const compiled = compile(stage.wasm);
      const stdlib = read(stage.stdlib);
      const archives = Promise.all(stage.archives.map(read));
      Promise.all([compiled, stdlib, archives]).catch(reject);

      // Pyodide cannot be given its wasm or its standard library, so we answer its requests.
      globalThis.fetch = async (url) =>
        new Response(`${url}`.endsWith(".wasm") ? null : await forPyodide(stdlib));
      WebAssembly.instantiateStreaming = (_, imports) => {
        const instantiated = compiled.then(async (module) => ({
          module,
          instance: await WebAssembly.instantiate(module, imports),
        }));
        instantiated.catch(reject);
        return instantiated;
      };

      const options: object = {
        indexURL,
        lockFileContents: { info: manifest.lockInfo, packages: {} },
        jsglobals: {},
        async fsInit(FS: PyodideAPI["FS"], { sitePackages }: { sitePackages: string }) {
          site = sitePackages;
          for (const archive of await forPyodide(archives)) unpack(FS, archive, site);
        },
      };
      // Each function that the lean wasm lacks aborts. We hear of it here, where no porter and no
      // part of Pyodide can catch it.
      function onAbort(this: { API: object }, reason: unknown) {
        trapped = stage.wasm.file !== manifest.full.wasm.file;
        // Otherwise Pyodide would fill the console, and ask for a report of its "fatal error".
        if (trapped) Object.assign(this.API, { fatal_error: rethrow });
        reject(new Error(`Python aborted: ${reason}`));
      }
      import(indexURL + stage.glue)
        .then((glue) => {
          const createPyodideModule = (settings: object) =>
            glue.default(Object.assign(settings, { onAbort }));
          return loadPyodide({ ...options, createPyodideModule });
        })
        .then(resolve, reject);
    });

  return {
    start,
    async add({ FS }, archives) {
      for (const archive of await Promise.all(archives.map(read))) unpack(FS, archive, site);
    },
    hasTrapped: () => trapped,
  };
}

function rethrow(error: unknown): never {
  throw error;
}

/** Never rejects. We report a failed download ourselves, and Pyodide would leave it uncaught. */
function forPyodide<T>(download: Promise<T>): Promise<T> {
  return download.catch(() => new Promise(() => {}));
}

/** Far quicker than `loadPackage`, which unpacks in Python and needs more of its library. */
function unpack(FS: PyodideAPI["FS"], archive: Uint8Array, site: string): void {
  const folders = new Set<string>();
  for (const [name, bytes] of Object.entries(unzipSync(archive))) {
    const folder = `${site}/${name}`.replace(/\/[^/]*$/, "");
    if (!folders.has(folder)) FS.mkdirTree(folder);
    folders.add(folder);
    if (!name.endsWith("/")) FS.writeFile(`${site}/${name}`, bytes, { canOwn: true } as object);
  }
}
