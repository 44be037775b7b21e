// A draft on its way to being open, in the one shape that the React and zustand adapters expose.
import type { Draft, FailedDraft, MissingDraft, Progress, ReadyDraft } from "../types.js";

export type Phase<T, Domains> =
  /** `progress` is there only while Python is being downloaded, or has been. */
  | { status: "loading"; draft?: undefined; progress?: Progress }
  | { status: "ready"; draft: ReadyDraft<T, Domains> | MissingDraft<T, Domains> }
  | { status: "needs-recovery"; draft: FailedDraft<T, Domains> };

export type DraftState<T = unknown, Domains = Record<string, unknown>> = Phase<T, Domains> & {
  /** Open the draft again, or go on with one that is open already, such as a recovered copy. */
  reopen(draft?: Draft<T, Domains>): void;
};

export function phaseOf<T, Domains>(draft: Draft<T, Domains>): Phase<T, Domains> {
  return "save" in draft ? { status: "ready", draft } : { status: "needs-recovery", draft };
}
