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

/** Each job's reply (null if the stage lacks something), and the files of the loaded modules. */
export async function run({ assets, manifest, stage, jobs, imports }: Request) {
  const glue = pathToFileURL(join(assets, manifest[stage].glue));
  actAsWebWorker(glue);
  // Pyodide decides where it is running as it is imported, so this import has to wait until now.
  const { createLoader } = await import("../src/worker/loader.js");
  const load = createLoader(manifest, new URL(".", glue).href, () => {});
  const python = await startPython(load, manifest, manifest[stage]);
  for (const name of imports) python.pyodide.pyimport(name);
  const replies = [];
  let lacksSomething = false;
  for (const job of jobs) {
    const reply: unknown = lacksSomething ? null : python.run(job);
    lacksSomething ||= typeof reply === "string";
    replies.push(lacksSomething ? null : reply);
  }
  const trapped = load.hasTrapped();
  const files = stage === "full" ? JSON.parse(python.pyodide.runPython(LOADED_FILES)) : [];
  return { replies, files, trapped };
}
