// What `portside bundle` tells the worker about the assets. bundle/runtime.py writes it.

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
  /** The `info` of Pyodide's lock file, which it does not start without. */
  lockInfo: object;
  /** The module that defines each domain's chain. */
  modules: Record<string, string>;
}
