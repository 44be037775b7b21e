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
  /** Portside's own Python and what that imports. These are unpacked into the library's folder. */
  core: Asset[];
  /** These are unpacked into site-packages. */
  archives: Asset[];
  /** Whether it lacks something, so that a job may need a later stage. */
  lean?: boolean;
  /** Whether a dependency can import `js` and `pyodide`. That makes the start far slower. */
  connectsJavaScript?: boolean;
}

export interface Manifest {
  /** What the golden fixtures need. */
  lean: Stage;
  /** Archives to add to the lean stage, with jsonschema and the modules of ordinary porters. */
  more: Asset[];
  /** Pyodide as it is published, for a job that needs anything else. */
  full: Stage;
  /** This changes whenever the code that starts Python does. */
  loader: string;
  /** The module that defines each domain's chain. */
  modules: Record<string, string>;
}
