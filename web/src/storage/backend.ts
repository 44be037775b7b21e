import type { ChangeListener, DraftStorage } from "../types.js";
import type { WebStorage } from "./web.js";

/** A write that has been asked for, and waits for its turn. */
export interface Write {
  /** Write if the stored text is `expected`, and say whether it was. */
  commit(expected: string | null): Promise<boolean>;
  abandon(): void;
}

export interface Conflict {
  id: string;
  key: string;
  savedAt: number;
  text: string;
}

/** Called for one opened draft the moment that a write of `next` (null removes) is asked for. */
export type Writer = (next: string | null, save?: Save) => Write;

/** A user's edit, which must survive the tab. */
export interface Save {
  /** The text that the draft last read or wrote. */
  stored: string | null;
  /** Whether that text must be kept as an original before it is replaced. */
  keep: boolean;
}

/** A storage with everything that the store needs of it. */
export interface Backend {
  storage: DraftStorage;
  /** Where originals go. The second place is used only when a save would destroy one. */
  shelves: DraftStorage[];
  /** Where notices go, synchronously. */
  notes: WebStorage;
  writer(key: string): Writer;
  subscribe(listener: ChangeListener): () => void;
  /** Only localStorage has a journal. */
  journal?: {
    /** Apply the saves that other tabs left behind. `keep` shelves a text that one replaces. */
    replay(key: string, keep: (text: string) => Promise<boolean>): Promise<void>;
    conflicts(key?: string): Promise<Conflict[]>;
    keys(): string[];
    /** Call before `discard` or `clear` removes a text, so that a late save leaves no copy. */
    markDeletion(key?: string): void;
    forget(isKey: (key: string) => boolean): void;
  };
}
