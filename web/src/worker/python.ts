// Start a stage, and run jobs in it.
import { type Instance, Stopped } from "./emscripten.js";
import type { Loader } from "./loader.js";
import type { Manifest, Stage } from "./manifest.js";
import type { Job, Reply } from "./protocol.js";

/**
 * What a job needs before it can have a reply. bundle/_portside_lean.py explains the first three.
 * The last is like "full", but it was the wasm or the glue that lacked something. After any but the
 * first, this Python answers no more jobs.
 */
export type Need = "more" | "restart" | "full" | "wasm";

const FROM_CUTTING = [
  "RuntimeError", // The wasm has trapped.
  ...["ReferenceError", "TypeError"], // The glue lacks something.
  ...["RangeError", "InternalError"], // The stack is full, and the lean wasm's frames may be larger.
];

export interface Python {
  instance: Instance;
  stage: Stage;
  run(job: Job): Reply | Need;
}

export async function startPython(load: Loader, manifest: Manifest, stage: Stage): Promise<Python> {
  const instance = await load.start(stage);
  instance.call("start", JSON.stringify({ modules: manifest.modules, lean: !!stage.lean }));

  function run(job: Job): Reply | Need {
    const { text, ...request } = job;
    // UTF-8 cannot carry a lone surrogate, but JSON has an escape for it.
    const sent = /\p{Surrogate}/u.test(text)
      ? JSON.stringify(job)
      : `${JSON.stringify(request)}\n${text}`;
    const answer = instance.call("run", sent);
    const end = answer.indexOf("\n");
    if (end < 0) return answer as Need;
    const outcome = JSON.parse(answer.slice(0, end));
    return outcome.status === "ready" ? { ...outcome, text: answer.slice(end + 1) } : outcome;
  }

  return {
    instance,
    stage,
    run(job) {
      try {
        return run(job);
      } catch (error) {
        if (!stage.lean || !mayBeFromCutting(error)) throw error;
        return ((error instanceof Stopped && error.lastWords) || "wasm") as Need;
      }
    },
  };
}

/** Whether the full stage might not fail in this way. */
export function mayBeFromCutting(error: unknown): boolean {
  return (
    error instanceof Stopped || FROM_CUTTING.includes((error as Error | undefined)?.name ?? "")
  );
}
