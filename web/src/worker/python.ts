// Start Portside's core in Pyodide, and run jobs in it.
import type { PyodideAPI } from "pyodide";
import type { Loader } from "./loader.js";
import type { Manifest, Stage } from "./manifest.js";
import type { Job, Reply } from "./protocol.js";

/**
 * What a job needs before it can have a reply. bundle/_portside_lean.py explains the three. After
 * any but the first, this Python answers no more jobs.
 */
export type Need = "more" | "restart" | "full";

export interface Python {
  pyodide: PyodideAPI;
  stage: Stage;
  run(job: Job): Reply | Need;
}

export async function startPython(load: Loader, manifest: Manifest, stage: Stage): Promise<Python> {
  const pyodide = await load.start(stage);
  const lean = pyodide.pyimport("_portside_lean");
  if (stage !== manifest.full) lean.watch_imports();
  const bridge = pyodide.pyimport("portside.bridge");
  bridge.start(JSON.stringify(manifest.modules));
  pyodide.pyimport("sitecustomize").end_start_up();
  const [attempt, runInBridge] = [lean.attempt, bridge.run];

  function run({ text, ...request }: Job): Reply | Need {
    const answer: string = attempt(runInBridge, JSON.stringify(request), text);
    const end = answer.indexOf("\n");
    if (end < 0) return answer as Need;
    const outcome = JSON.parse(answer.slice(0, end));
    return outcome.status === "ready" ? { ...outcome, text: answer.slice(end + 1) } : outcome;
  }

  return {
    pyodide,
    stage,
    run(job) {
      try {
        const reply = run(job);
        return load.hasTrapped() ? "full" : reply;
      } catch (error) {
        if (load.hasTrapped()) return "full";
        throw error;
      }
    },
  };
}
