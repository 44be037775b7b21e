// What `portside bundle` tells the worker about the assets. bundle/runtime.py writes it.

export interface Asset {
  file: string;
  sha256: string;
  size: number;
}

export interface Stage {
  glue: string;
  wasm: Asset;
  stdlib: Asset;
  /** These are unpacked into site-packages. */
  archives: Asset[];
}

export interface Manifest {
  /** What the golden fixtures need. */
  lean: Stage;
  /** Archives to add to the lean stage, with jsonschema and the modules of ordinary porters. */
  more: Asset[];
  /** Pyodide as it is published, for a job that needs anything else. */
  full: Stage;
  /** The `info` of Pyodide's lock file, which it does not start without. */
  lockInfo: object;
  /** The module that defines each domain's chain. */
  modules: Record<string, string>;
}
