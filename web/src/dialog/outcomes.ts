import type { Copy, MissingDraft, ReadyDraft } from "../types.js";

/** `kept` is Not now, Escape, or a draft about which there was nothing to decide. */
export type Choice = "kept" | "discarded" | "reopened" | "opened-copy" | "reload";

export interface Outcome<T = unknown, Domains = Record<string, unknown>> {
  key: string;
  choice: Choice;
  downloaded: boolean;
  /** For `reopened`, the draft. For `opened-copy`, the separate draft, which has its own key. */
  draft?: ReadyDraft<T, Domains> | MissingDraft<T, Domains>;
}

export interface RecoveryOutcome<T = unknown, Domains = Record<string, unknown>>
  extends Outcome<T, Domains> {
  /** What the user chose for each of the draft's conflict copies. */
  conflicts: (Outcome<T, Domains> & { copy: Copy })[];
}

export interface CopiesOutcome<T = unknown, Domains = Record<string, unknown>> {
  /** `kept` means that the draft is as it was, even if the user has discarded some copies. */
  choice: "kept" | "opened-copy" | "restored";
  /** For `restored`, the draft. For `opened-copy`, the draft that was opened, which has its own key. */
  draft?: ReadyDraft<T, Domains>;
}
