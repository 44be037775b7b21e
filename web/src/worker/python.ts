// Start Python from a bundle's assets and run jobs. The worker and the bundle's own check share it.
import { unzipSync } from "fflate";
import type { PyodideAPI } from "pyodide";
import type { Job, Reply } from "./protocol.js";

export interface Asset {
  file: string;
  sha256: string;
  size: number;
}

export interface Stage {
  stdlib: Asset;
  /** Unpacked into site-packages. */
  archives: Asset[];
}

export interface Manifest {
  glue: string;
  wasm: Asset;
  /** What the golden fixtures need. */
  lean: Stage;
  /** Everything, for when an import misses. */
  full: Stage;
  /** The `info` of the lock file that the archives come from. */
  lockInfo: object;
  /** The module that defines each domain's chain. */
  modules: Record<string, string>;
}

export interface Host {
  /** Start Pyodide on this standard library. It may begin before the archives have arrived. */
  loadPyodide(stdlib: Asset, options: object): Promise<PyodideAPI>;
  read(asset: Asset): Promise<Uint8Array>;
}

export interface Python {
  pyodide: PyodideAPI;
  /** Undefined if the job imported a module that this stage lacks. */
  run(job: Job): Reply | undefined;
}

/** Never rejects. We report a failed download ourselves, and Pyodide would leave it uncaught. */
export function forPyodide<T>(download: Promise<T>): Promise<T> {
  return download.catch(() => new Promise(() => {}));
}

export async function startPython(host: Host, manifest: Manifest, stage: Stage): Promise<Python> {
  const archives = Promise.all(stage.archives.map(host.read));
  const loading = host.loadPyodide(stage.stdlib, {
    lockFileContents: { info: manifest.lockInfo, packages: {} },
    jsglobals: {},
    async fsInit(FS: PyodideAPI["FS"], { sitePackages }: { sitePackages: string }) {
      for (const archive of await forPyodide(archives)) unpack(FS, archive, sitePackages);
    },
  });
  const [pyodide] = await Promise.all([loading, archives]);
  const bridge = pyodide.pyimport("portside.bridge");
  bridge.start(JSON.stringify(manifest.modules), stage === manifest.lean);
  pyodide.pyimport("sitecustomize").end_start_up();
  const run = bridge.run;
  return {
    pyodide,
    run({ text, ...request }) {
      const answer: string | undefined = run(JSON.stringify(request), text);
      if (answer === undefined) return;
      const end = answer.indexOf("\n");
      const outcome = JSON.parse(answer.slice(0, end));
      return outcome.status === "ready" ? { ...outcome, text: answer.slice(end + 1) } : outcome;
    },
  };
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
