import type { FailureStatus, Issue, Progress } from "../types.js";

export interface Job {
  domain: string;
  text: string;
  at: string;
  /** The domain and pointer of each part to port. */
  parts?: [string, string][];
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
