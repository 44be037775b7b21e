// Run jobs in a finished bundle, through the code that the worker uses.
import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { loadPyodide } from "pyodide";
import type { Job } from "../src/worker/protocol.js";
import { type Host, type Manifest, startPython } from "../src/worker/python.js";

interface Request {
  assets: string;
  manifest: Manifest;
  stage: "lean" | "full";
  jobs: Job[];
  imports: string[];
}

const LOADED_FILES = `
import json, sys
json.dumps([getattr(module.__spec__, "origin", None) for module in list(sys.modules.values())
            if getattr(module, "__spec__", None)])`;

/** Each job's reply (null if it missed a module), and the files of the modules that were loaded. */
export async function run({ assets, manifest, stage, jobs, imports }: Request) {
  const host: Host = {
    read: ({ file }) => readFile(join(assets, file)),
    loadPyodide: async (stdlib, options) =>
      loadPyodide({
        ...options,
        // Under Node, Pyodide reads its wasm by a fixed name. The asset is a copy of that file.
        indexURL: dirname(fileURLToPath(import.meta.resolve("pyodide"))),
        stdLibURL: join(assets, stdlib.file),
        createPyodideModule: (await import(pathToFileURL(join(assets, manifest.glue)).href))
          .default,
      }),
  };
  const python = await startPython(host, manifest, manifest[stage]);
  for (const name of imports) python.pyodide.pyimport(name);
  const replies = jobs.map((job) => python.run(job) ?? null);
  return { replies, files: JSON.parse(python.pyodide.runPython(LOADED_FILES)) };
}
