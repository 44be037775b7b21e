import type { PortingError } from "./errors.js";

/** What a porter could not preserve. The app turns `code` into words. */
export interface Issue {
  severity: "info" | "warning" | "error";
  code: string;
  component?: string;
  path?: string;
  details?: unknown;
  /** The pointer of the part that reported it, if a part did. */
  part?: string;
}

export type FailureStatus =
  | "too-old"
  | "too-new"
  | "invalid"
  | "porter-failed"
  | "refused"
  | "storage-unavailable"
  | "runtime-unavailable";

export interface Failure {
  status: FailureStatus;
  error: PortingError;
}

export interface Ported<T> {
  status: "ready";
  document: T;
  /** The version that it was stored at, as an integer from 0. */
  fromVersion: number;
  issues: Issue[];
}

export type PortedText<T> = (Ported<T> & { text: string }) | Failure;

export interface ReadyPart<T> extends Ported<T> {
  /** False if the stored draft still holds the part's old text. */
  persisted: boolean;
  /** The stamped and validated text to put in the draft. Throws a SaveError. */
  serialize(data: T): string;
}

export type Part<T> = ReadyPart<T> | { status: "missing" } | Failure;

/** A text that Portside kept beside a draft. */
export interface Copy {
  id: string;
  /** The draft's key. */
  key: string;
  /** An original is from before an upgrade. A conflict is a save that lost to another tab's. */
  kind: "original" | "conflict";
  /** Milliseconds since 1970. */
  savedAt: number;
  text: string;
  /** Whether a newer release wrote it, so that this one cannot open it. */
  tooNew: boolean;
}

interface DraftBase<T, Domains> {
  key: string;
  store: Store<T, Domains>;
  /** Saves that closed tabs left behind, and that could not be applied. */
  conflicts: Copy[];
}

interface Writable<T> {
  /** With `at`, the whole stored value as it was opened. */
  wrapper?: unknown;
  /** Stamp, validate and store. With `at`, `wrapper` replaces what surrounds the document. */
  save(document: T, wrapper?: unknown): Promise<void>;
  /** Remove the draft, say after a backend save, unless it has changed elsewhere. */
  remove(): Promise<void>;
}

export interface ReadyDraft<T = unknown, Domains = Record<string, unknown>>
  extends DraftBase<T, Domains>,
    Ported<T>,
    Writable<T> {
  /** False while storage still holds the old text, because the ported one could not be written. */
  persisted: boolean;
  /** Port a part of the draft as it was last opened or saved. Its issues join the draft's. */
  part<D extends keyof Domains & string>(domain: D, pointer: string): Promise<Part<Domains[D]>>;
  /** Call the listener when `issues` or `persisted` change. Returns a function that stops it. */
  watch(listener: () => void): () => void;
  /** Say that the user has seen the issues. Until then, each `open` reports them again. */
  acknowledge(): void;
}

export interface MissingDraft<T = unknown, Domains = Record<string, unknown>>
  extends DraftBase<T, Domains>,
    Writable<T> {
  status: "missing";
}

export interface FailedDraft<T = unknown, Domains = Record<string, unknown>>
  extends DraftBase<T, Domains>,
    Failure {
  /** The stored text, or null if storage is unavailable. */
  text: string | null;
}

export type Draft<T = unknown, Domains = Record<string, unknown>> =
  ReadyDraft<T, Domains> | MissingDraft<T, Domains> | FailedDraft<T, Domains>;

export interface ListedDraft {
  key: string;
  /** What shows without Python. Only `open` can tell whether an `unknown` draft is recoverable. */
  state: "current" | "outdated" | "too-new" | "unknown" | "missing";
  conflicts: number;
}

/** A change of a draft made outside this tab. `key` is null if all of storage was cleared. */
export type ChangeListener = (key: string | null) => void;

export interface Store<T = unknown, Domains = Record<string, unknown>> {
  /** Never rejects for a key that belongs to the store: every failure is a status. */
  open(key: string): Promise<Draft<T, Domains>>;
  /** Every draft, whatever its state, without loading Python. */
  list(): Promise<ListedDraft[]>;
  /** The stored text as it is. */
  export(key: string): Promise<string | null>;
  /** Delete a draft and its copies. A failed draft is deleted only if its text is unchanged. */
  discard(draft: string | FailedDraft<T, Domains>): Promise<void>;
  /** Delete every draft of this store with its copies, as at sign-out. */
  clear(): Promise<void>;
  /** A draft's originals and conflict copies, newest first. */
  copies(key: string): Promise<Copy[]>;
  /** Open a copy as a separate draft, under a key of its own. A conflict copy moves there. */
  openCopy(copy: Copy): Promise<Draft<T, Domains>>;
  /** Put a copy in the draft's place and open it. The replaced text is kept as an original. */
  restore(copy: Copy): Promise<Draft<T, Domains>>;
  discardCopy(copy: Copy): Promise<void>;
  /** When the page is idle, port the outdated drafts that lose nothing. Gives their keys. */
  upgrade(): Promise<string[]>;
  subscribe(listener: ChangeListener): () => void;
}

type Eventually<T> = T | Promise<T>;

/** The app's own storage. */
export interface DraftStorage {
  getItem(key: string): Eventually<string | null>;
  setItem(key: string, text: string): Eventually<unknown>;
  removeItem(key: string): Eventually<unknown>;
  /** Needed for `list`, `upgrade` and `clear`. */
  keys?(): Eventually<string[]>;
  /** Atomically write `next` (null removes) if the text is `expected`, and say whether it was. */
  swap?(key: string, expected: string | null, next: string | null): Eventually<boolean>;
  /** Keeps the originals of two storages apart, when they use the same keys. */
  name?: string;
}

export interface StoreOptions<D extends string = string> {
  domain: D;
  /** The keys that hold this store's drafts. Needed for `list`, `upgrade` and `clear`. */
  keys?: RegExp | ((key: string) => boolean);
  /** A JSON Pointer to the document, if the app wraps it in metadata of its own. */
  at?: string;
  storage?: "localStorage" | "sessionStorage" | "indexedDB" | DraftStorage;
}

/** How much of the Python runtime has been downloaded, in bytes before compression. */
export interface Progress {
  loaded: number;
  total: number;
}

export interface Settings {
  /** Where the bundle's `assets` folder is served. By default, beside index.js. */
  assets: string;
  /** If `assets` is on another origin: where the page's own origin serves the worker's scripts. */
  scripts?: string;
  /** Milliseconds without a byte of the runtime arriving before it counts as unavailable. */
  stallTimeout: number;
  /** Milliseconds that a port may take, and half as long again for each million characters. */
  portTimeout: number;
  /** Milliseconds before an unused worker is shut down. */
  idleTimeout: number;
}

/** What a bundle's index.js exports, beside the error classes. `Domains` maps ids to documents. */
export interface Client<Domains> {
  createStore<D extends keyof Domains & string>(
    options: StoreOptions<D>,
  ): Store<Domains[D], Domains>;
  portText<D extends keyof Domains & string>(
    domain: D,
    text: string,
    options?: { at?: string },
  ): Promise<PortedText<Domains[D]>>;
  /** The stamped and validated text of a current document. Throws a SaveError. */
  serialize<D extends keyof Domains & string>(domain: D, document: Domains[D]): string;
  currentVersion(domain: keyof Domains & string): number;
  configure(settings: Partial<Settings>): void;
  onProgress(listener: (progress: Progress) => void): () => void;
}
