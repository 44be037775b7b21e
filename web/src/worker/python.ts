// Start Portside's core in Pyodide, and run jobs in it.
import type { PyodideAPI } from "pyodide";
import type { Loader } from "./loader.js";
import type { Manifest, Stage } from "./manifest.js";
import type { Job, Reply } from "./protocol.js";

export interface Python {
  pyodide: PyodideAPI;
  /** Undefined if the job imported a module that this stage lacks. */
  run(job: Job): Reply | undefined;
}

export async function startPython(load: Loader, manifest: Manifest, stage: Stage): Promise<Python> {
  const pyodide = await load(stage);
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
