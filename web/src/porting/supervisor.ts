// The page's side of the worker: started on demand, watched by deadlines, and replaced when hurt.
import type { Progress, Settings } from "../types.js";
import type { Job, Message, PythonWorker, Reply } from "../worker/protocol.js";
import { createSpawn } from "./spawn.js";

export type Port = (job: Job) => Promise<Reply>;

interface Waiting {
  job: Job;
  resolve(reply: Reply): void;
  sent?: boolean;
}

export function createRuntime(
  workerFile: string,
  settings: Settings,
  report: (progress: Progress) => void,
): Port {
  const waiting: Waiting[] = [];
  const spawn = createSpawn(workerFile, settings);
  let worker: PythonWorker | undefined;
  let timer: ReturnType<typeof setTimeout>;
  let running = false;
  let suspect = false;

  function deadline(milliseconds: number, expire: () => void): void {
    clearTimeout(timer);
    // Wait in two halves, so that a page that slept through the first hears from the worker in time.
    const after = (then: () => void) => {
      timer = setTimeout(then, Math.min(milliseconds / 2, 2 ** 30));
      // With no job waiting, Node must be free to exit.
      if (!waiting.length) timer.unref?.();
    };
    after(() => after(expire));
  }

  function stop(): void {
    clearTimeout(timer);
    worker?.stop();
    worker = undefined;
    running = suspect = false;
    for (const entry of waiting) entry.sent = false;
  }

  function unavailable(reason: string): void {
    stop();
    const message = `The Python runtime did not load from ${settings.assets}: ${reason}`;
    for (const { resolve } of waiting.splice(0)) {
      resolve({ status: "runtime-unavailable", message });
    }
  }

  function crashed(reason: string): void {
    stop();
    const culprit = waiting.shift();
    const domain = culprit?.job.domain;
    const message = `${domain}: a porter failed: ${reason}`;
    const fields = { domain, fromVersion: null, errors: [{ path: "", message: reason }] };
    culprit?.resolve({ status: "porter-failed", message, crashed: true, ...fields });
    send();
  }

  function awaitWorker(): void {
    running = false;
    if (waiting.length) deadline(settings.stallTimeout, () => unavailable("it stalled"));
    else deadline(settings.idleTimeout, stop);
  }

  function receive(message: Message): void {
    if ("unavailable" in message) unavailable(message.unavailable);
    else if ("crashed" in message) crashed(message.crashed);
    else if ("started" in message) {
      running = true;
      const limit = settings.portTimeout * (1 + (waiting[0]?.job.text.length ?? 0) / 2e6);
      deadline(limit, () => crashed(`it did not finish in ${Math.round(limit / 1000)} s`));
    } else if ("progress" in message) {
      awaitWorker();
      report(message.progress);
    } else {
      const { reply } = message;
      waiting.shift()?.resolve(reply);
      // A failed porter may have left anything behind, such as a full heap.
      const outcomes = reply.status === "ready" ? reply.parts : [reply];
      suspect ||= outcomes.some(({ status }) => status === "porter-failed");
      if (suspect && !waiting.length) stop();
      else awaitWorker();
    }
  }

  function start(): PythonWorker {
    // A worker that has been replaced may still be heard from.
    const started: PythonWorker = spawn({
      onmessage: (message) => started === worker && receive(message),
      onerror: (reason) => started === worker && (running ? crashed : unavailable)(reason),
    });
    return started;
  }

  function send(): void {
    const fresh = waiting.filter(({ sent }) => !sent);
    if (!fresh.length) return;
    try {
      worker ??= start();
      worker.send(fresh.map(({ job }) => job));
    } catch (error) {
      unavailable(`${error}`);
      return;
    }
    for (const entry of fresh) entry.sent = true;
    if (fresh.length === waiting.length) awaitWorker();
  }

  return (job) =>
    new Promise((resolve) => {
      waiting.push({ job, resolve });
      queueMicrotask(send); // Jobs that are asked for together travel together.
    });
}
