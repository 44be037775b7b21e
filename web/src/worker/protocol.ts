import type { FailureStatus, Issue, Progress } from "../types.js";

export interface Job {
  /** A domain's id, or a move's. For a move, porting/move.ts says what the texts are. */
  domain: string;
  text: string;
  at: string;
  /** The domain and pointer of each part to port. */
  parts?: [string, string][];
  /** Remove what makes the document invalid, and report each removal as an issue. */
  salvage?: boolean;
}

export interface Success {
  status: "ready";
  fromVersion: number;
  issues: Issue[];
  /** Whether a potentially-lossy step ran. */
  lossy: boolean;
  parts: Outcome[];
}

/** The other fields are the Python error's. */
export interface Refusal {
  status: FailureStatus;
  message: string;
  /** The interpreter died or hung, so the job has no result for any of its parts. */
  crashed?: boolean;
}

export type Outcome = Success | Refusal;

/** `text` is empty unless something changed. */
export type Reply = Outcome & { text?: string };

/** The page sends lists of jobs. The worker starts and answers them one by one, in order. */
export type Message =
  | { progress: Progress }
  | { started: true }
  | { reply: Reply }
  | { crashed: string }
  | { unavailable: string };

/** What the page sends. `assets` is the address of their folder, which may be on another origin. */
export interface Batch {
  assets: string;
  jobs: Job[];
}

/** A web worker or a Node thread, as the supervisor sees it. */
export interface PythonWorker {
  send(jobs: Job[]): void;
  stop(): void;
}

export interface Listeners {
  onmessage(message: Message): void;
  /** The worker's script did not load, or it threw. */
  onerror(reason: string): void;
}
