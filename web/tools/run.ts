// Run jobs in a finished bundle, through the code that the worker uses.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { actAsWebWorker } from "../src/node/scope.js";
import { createLoader } from "../src/worker/loader.js";
import type { Manifest, Stage } from "../src/worker/manifest.js";
import type { Job } from "../src/worker/protocol.js";
import { type Need, startPython } from "../src/worker/python.js";

interface Request {
  assets: string;
  manifest: Manifest;
  stage: Stage;
  jobs: Job[];
  /** If this is given, the modules are imported too, and the answer lists the files instead. */
  imports?: string[];
}

/** Each job's reply, which is null from the first job that has a `need`. */
export async function run({ assets, manifest, stage, jobs, imports }: Request) {
  const glue = pathToFileURL(join(assets, stage.glue));
  actAsWebWorker(glue);
  const load = createLoader(manifest, new URL(".", glue).href, () => {});
  const python = await startPython(load, manifest, stage);
  if (imports) {
    try {
      for (const job of jobs) python.run(job);
    } catch {
      // The full stage runs this job later. It either has what was missing, or reports the error.
    }
    return JSON.parse(python.instance.call("list_files", JSON.stringify(imports)));
  }
  let need: Need | undefined;
  const replies = jobs.map((job) => {
    const reply = need ?? python.run(job);
    if (typeof reply === "string") need = reply;
    return need ? null : reply;
  });
  return { replies, need };
}
