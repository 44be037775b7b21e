// Run jobs in a finished bundle, through the code that the worker uses.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { actAsWebWorker } from "../src/node/scope.js";
import type { Manifest } from "../src/worker/manifest.js";
import type { Job } from "../src/worker/protocol.js";
import { startPython } from "../src/worker/python.js";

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
  const glue = pathToFileURL(join(assets, manifest.glue));
  actAsWebWorker(glue);
  // Pyodide decides where it is running as it is imported, so this import has to wait until now.
  const { createLoader } = await import("../src/worker/loader.js");
  const load = createLoader(manifest, new URL(".", glue).href, () => {});
  const python = await startPython(load, manifest, manifest[stage]);
  for (const name of imports) python.pyodide.pyimport(name);
  const replies = jobs.map((job) => python.run(job) ?? null);
  return { replies, files: JSON.parse(python.pyodide.runPython(LOADED_FILES)) };
}
