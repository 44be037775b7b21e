// What the store needs of a storage. The store decides what to keep, and a backend only stores it.
import type { ChangeListener, DraftStorage, Eventually, Reason } from "../types.js";
import type { WebStorage } from "./web.js";

/** Somewhere to keep texts of our own, under names that start with `RESERVED`. */
export interface Place {
  getItem(name: string): Eventually<string | null>;
  setItem(name: string, text: string): Eventually<unknown>;
  removeItem(name: string): Eventually<unknown>;
  /** At least the names that start with `prefix`. */
  keys(prefix: string): Eventually<string[]>;
}

/** What a stored text holds that the text which replaces it lacks. */
export interface Losses {
  /** A fingerprint for each thing that would be lost, so that no loss is kept twice. */
  prints: string[];
  reason: Reason;
}

/** A user's edit, which must survive its tab. */
export interface Save {
  /** The text that the draft last read or wrote. */
  stored: string | null;
  savedAt: number;
  signIn: number;
  /** If there are any, the replaced text must first be kept as an original. */
  losses?: Losses;
}

/** A write that has been asked for, and waits for its turn. */
export interface Write {
  /** Write if the stored text is `expected` and `isWanted()`, and say whether it was written. */
  commit(expected: string | null, isWanted: () => boolean): Promise<boolean>;
  /** Say that it will never be written. Gives its journal entry, if that still holds its text. */
  abandon(): Entry | undefined;
}

/**
 * Called for one opened draft at the moment that a write is asked for. A `next` of null removes
 * the draft, and a `merged` write is one that will not be committed because this one includes it.
 */
export type Writer = (next: string | null, save?: Save, merged?: Write) => Write;

/** The journal's own copy of a save. */
export interface Entry {
  exists(): boolean;
  drop(): void;
}

/** A save that another tab left in the journal. */
export interface LeftSave extends Entry {
  tab: string;
  savedAt: number;
  signIn: number;
  /** Whether the draft had never been stored when this save was made. */
  isFirst: boolean;
}

/** How the store answers for the saves that the journal finishes. */
export interface Custodian {
  isDeleted(save: LeftSave): boolean;
  /** Keep the text that the save is about to replace, and say whether it is safe now. */
  keepOriginal(save: LeftSave, replaced: string, losses?: Losses): Promise<boolean>;
  /** Take over a save that cannot be applied. A fragment has only the text that was added. */
  keepConflict(save: LeftSave, text: string, isFragment: boolean): Promise<unknown>;
}

export interface Journal {
  /** Apply the saves that other tabs left behind, and hand over those that cannot be applied. */
  replay(key: string, custodian: Custodian): Promise<void>;
  /** Whether another tab left a save that can be read only while the stored text stays as it is. */
  leansOnStored(key: string): boolean;
  /** Wait until this tab sees all earlier writes, and make sure that later ones see ours. */
  catchUp(): Promise<unknown>;
  /** Whether no text is stored under the key. */
  lacks(key: string): boolean;
  keys(): string[];
  forget(matches: (key: string, signIn: number) => boolean): void;
}

export interface Backend {
  storage: DraftStorage;
  /** The storage's name, which tells its copies from those of other storages. */
  scope: string;
  /** Whether it is the app's own, which may be shared with other devices or users. */
  isTheApps?: boolean;
  /** Where copies go. The later shelves are used only when a text would otherwise be lost. */
  shelves: Place[];
  /** Where small notes about a draft go, which every open reads. */
  notes: Place;
  /** This is set while a note that a draft has conflict copies has had no room. */
  hint?: { isSet(): boolean; set(value: boolean): Promise<unknown> };
  /** Where copies and notes may still be from before, although no new ones go there. */
  former?: { shelves: Place[]; notes: Place };
  /** Where deletions are marked, which a closing tab must be able to read without waiting. */
  marks: WebStorage;
  /** False if there are certainly no copies, so that nothing need be opened to look for them. */
  mayHoldCopies(): boolean;
  writer(key: string): Writer;
  subscribe(listener: ChangeListener): () => void;
  /** Only localStorage has a journal. */
  journal?: Journal;
}
