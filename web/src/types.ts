import type { Label, PortingError, SaveError } from "./errors.js";

/** What a porter could not preserve. The app turns `code` into words. */
export interface Issue {
  severity: "info" | "warning" | "error";
  code: string;
  component?: string;
  path?: string;
  details?: unknown;
  /** The pointer of the part that reported it, if a part did. */
  part?: string;
  /** How many further issues with this code were only counted, to keep the stored notice small. */
  more?: number;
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
  /** The version that it was stored at, if that is one which this release knows. */
  fromVersion?: number;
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

/** Why a copy was kept. The last three are conflict copies, and the others are originals. */
export type Reason =
  | "upgrade"
  | "lossy-upgrade"
  | "salvage"
  | "failed-part"
  | "rounded-numbers"
  | "replaced"
  | "conflict"
  | "failed-save"
  | "fragment";

/** A text that Portside kept beside a draft. */
export interface Copy {
  id: string;
  /** The draft's key. */
  key: string;
  /** An original is an earlier text of the draft. A conflict is an edit that was not saved. */
  kind: "original" | "conflict";
  reason: Reason;
  /** Milliseconds since 1970. */
  savedAt: number;
  text: string;
  /** Whether a newer release wrote it, so that this one cannot open it. */
  tooNew: boolean;
  /** False while no storage has room for it, so that it would be lost with this page. */
  persisted: boolean;
  /** The key of the separate draft that this original was opened as, while that is stored. */
  openedAs?: string;
}

interface DraftBase<T, Domains> {
  key: string;
  store: Store<T, Domains>;
  /** Edits that could not be saved, in this tab or in closed ones, until the user settles them. */
  conflicts: Copy[];
}

/** The draft's latest save, which did not work. */
export interface FailedSave {
  error: SaveError;
  /** What was not stored. It is absent if the draft has been cleared or discarded. */
  text?: string;
  /** The conflict copy that holds this text, unless the document itself was refused. */
  copy?: Copy;
  retry(): Promise<void>;
}

export interface Writable<T> {
  /** With `at`, the whole stored value as it was opened. */
  wrapper?: unknown;
  /** Stamp, validate and store. With `at`, `wrapper` replaces what surrounds the document. */
  save(document: T, wrapper?: unknown): Promise<void>;
  /** Remove the draft, say after a backend save, unless it has changed elsewhere. */
  remove(): Promise<void>;
  /** Add a document to `conflicts` without saving it. After a sign-out, nothing is kept. */
  setAside(document: T, wrapper?: unknown): Promise<Copy | undefined>;
  /** Whether `clear` or `discard` has deleted the draft since it was opened. It then cannot be saved. */
  isDeleted(): boolean;
  /** Whether the stored text is no longer the one that this draft last read or wrote. */
  isStale(): Promise<boolean>;
  /** The next save that works takes this away. */
  failedSave?: FailedSave;
  /** Call the listener when a field of the draft changes. Returns a function that stops it. */
  watch(listener: () => void): () => void;
}

export interface ReadyDraft<T = unknown, Domains = Record<string, unknown>>
  extends DraftBase<T, Domains>,
    Ported<T>,
    Writable<T> {
  /** False while storage still holds the old text, because the ported one could not be written. */
  persisted: boolean;
  /** Port a part of the draft as it was last opened or saved. Its issues join the draft's. */
  part<D extends keyof Domains & string>(domain: D, pointer: string): Promise<Part<Domains[D]>>;
  /** The parts that were asked for and did not open. */
  failedParts: { pointer: string; domain: string; status: FailureStatus }[];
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
  /** The version as the draft spells it, or null if it has no stamp. */
  version: Label | null;
  conflicts: number;
  /** For a copy that was opened as a separate draft: the key of the draft that it came from. */
  copyOf?: string;
}

/** A change of a draft made outside this tab. `key` is null if all of storage was cleared. */
export type ChangeListener = (key: string | null) => void;

export type DeleteListener = (covers: (key: string) => boolean, by: "clear" | "discard") => void;

export interface Store<T = unknown, Domains = Record<string, unknown>> {
  /** Never rejects for a key that belongs to the store: every failure is a status. */
  open(key: string): Promise<Draft<T, Domains>>;
  /** Every draft, without loading Python. With a key, that draft and its separate drafts. */
  list(key?: string): Promise<ListedDraft[]>;
  /** The stored text as it is. */
  export(key: string): Promise<string | null>;
  /** Delete a draft and its copies. A failed draft is deleted only if its text is unchanged. */
  discard(draft: string | FailedDraft<T, Domains>): Promise<void>;
  /** Delete every draft of this store with its copies, as at sign-out. */
  clear(): Promise<void>;
  /** A draft's originals and conflict copies, newest first. Without a key, the whole store's. */
  copies(key?: string): Promise<Copy[]>;
  /** Open a copy as a separate draft, under a key of its own. A conflict copy moves there. */
  openCopy(copy: Copy): Promise<Draft<T, Domains>>;
  /** Put a copy in the draft's place and open it. The replaced text is kept as an original. */
  restore(copy: Copy | { key: string; text: string }): Promise<Draft<T, Domains>>;
  discardCopy(copy: Copy): Promise<void>;
  /** Open an `invalid` draft without the values that make it so. Its original is kept. */
  salvage(draft: FailedDraft<T, Domains>): Promise<Draft<T, Domains>>;
  /** What `salvage` would report, without writing anything. */
  previewSalvage(draft: {
    text: string | null;
  }): Promise<{ status: "ready"; issues: Issue[] } | Failure>;
  /** Tell `onEvent` what the user chose in a dialog, and how long it had been open. */
  reportChoice(choice: string, milliseconds: number): void;
  /** When the page is idle, port the outdated drafts that lose nothing. Gives their keys. */
  upgrade(): Promise<string[]>;
  subscribe(listener: ChangeListener): () => void;
  /** Hear at once of any tab's `clear` or `discard`, to take its drafts and copies off screen. */
  onDelete(listener: DeleteListener): () => void;
  /** The store's option of this name, with which adapters compare two documents. */
  readonly replacer?: Transform;
}

export type Eventually<T> = T | Promise<T>;

/** The app's own storage. */
export interface DraftStorage {
  getItem(key: string): Eventually<string | null>;
  setItem(key: string, text: string): Eventually<unknown>;
  removeItem(key: string): Eventually<unknown>;
  /** Needed for `list`, `upgrade` and `clear`. */
  keys?(): Eventually<string[]>;
  /** Atomically write `next` (null removes) if the text is `expected`, and say whether it was. */
  swap?(key: string, expected: string | null, next: string | null): Eventually<boolean>;
  /** Keeps the copies and sign-outs of two storages apart, when they use the same keys. */
  name?: string;
  /** Keep copies and notices in the browser, unencrypted, because this storage cannot take them. */
  keepCopiesInBrowser?: boolean;
}

/** How a text is stored, such as compressed or encrypted. Both must answer at once. */
export interface Encoding {
  encode(text: string): string;
  /** It must give back exactly the text that `encode` was given. */
  decode(stored: string): string | null;
}

/** A replacer as JSON.stringify takes it, or a reviver as JSON.parse does. */
// biome-ignore lint/suspicious/noExplicitAny: Apps pass the functions that they give to JSON.
export type Transform = (this: any, key: string, value: any) => unknown;

export interface StoreOptions<D extends string = string> extends Partial<Encoding> {
  domain: D;
  /** The keys that hold this store's drafts. Needed for `list`, `upgrade` and `clear`. */
  keys?: RegExp | ((key: string) => boolean);
  /** A JSON Pointer to the document, if the app wraps it in metadata of its own. */
  at?: string;
  storage?: "localStorage" | "sessionStorage" | "indexedDB" | DraftStorage;
  /** These turn values such as Dates into JSON and back. Schemas and porters see the JSON. */
  replacer?: Transform;
  reviver?: Transform;
}

/** Something that happened, for the app's telemetry. It never holds a key or a draft's content. */
export interface PortsideEvent {
  type: "open" | "port" | "save" | "dialog";
  domain: string;
  /** The status of an open or a port, the reason why a save failed, or the user's choice. */
  status: string;
  fromVersion: number | null;
  toVersion: number;
  issueCodes: string[];
  milliseconds: number;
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
  /** A large validator is fetched on its domain's first use. Only `serialize` cannot wait for it. */
  loadDomain(domain: keyof Domains & string): Promise<void>;
  currentVersion(domain: keyof Domains & string): number;
  configure(settings: Partial<Settings>): void;
  onProgress(listener: (progress: Progress) => void): () => void;
  onEvent(listener: (event: PortsideEvent) => void): () => void;
}
