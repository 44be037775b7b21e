import type { Part, ReadyDraft } from "../types.js";
import { defaultStrings, type Strings } from "./strings.js";
import type { IssueWords } from "./words.js";

export interface DialogOptions {
  /** These replace any of `defaultStrings`. */
  strings?: Partial<Strings>;
  /** A draft's name, from its stored value. If this throws or gives no text, the key is shown. */
  // biome-ignore lint/suspicious/noExplicitAny: a failed draft may have the shape of any version.
  title?: (stored: any, key: string) => unknown;
  /** By default, the system's. */
  theme?: "light" | "dark";
}

export interface ModalOptions extends DialogOptions {
  /** Aborting it closes the dialog as Escape does. */
  signal?: AbortSignal;
}

export interface RecoveryOptions extends ModalOptions {
  /** What to say for each code that a porter refuses with. */
  refusals?: Record<string, string>;
  /** The words for each issue code. */
  issues?: IssueWords;
  /** What Reload does, for apps that must first update a service worker. */
  reload?: () => void;
}

export interface NoticeOptions<T = unknown, Domains = Record<string, unknown>>
  extends Omit<RecoveryOptions, "signal"> {
  /** This is given a copy that the user opened as a separate draft, or put in the draft's place. */
  onOpen?: (draft: ReadyDraft<T, Domains>) => void;
  /** This is given the parts that Retry loaded. Without it, a Retry that works reloads the page. */
  onPartsOpen?: (parts: { pointer: string; domain: string; part: Part<unknown> }[]) => void;
}

const TITLE_LENGTH = 120;

export function stringsOf(options: DialogOptions): Strings {
  const given = Object.entries(options.strings ?? {}).filter(([, value]) => value !== undefined);
  return { ...defaultStrings, ...Object.fromEntries(given) };
}

export function titleOf(options: DialogOptions, key: string, stored: () => unknown): string {
  try {
    const title = options.title?.(stored(), key);
    if (typeof title === "string" && title.trim()) return shorten(title, TITLE_LENGTH);
  } catch {
    // A damaged draft need not parse, or have the field that holds its name.
  }
  return shorten(key, TITLE_LENGTH);
}

export function reloadPage({ reload = () => location.reload() }: RecoveryOptions): void {
  reload();
}

export function shorten(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length)}…` : text;
}

/** Codes come from documents, so `constructor` must not find Object's. */
export function lookUp<V>(table: Record<string, V> | undefined, code: string): V | undefined {
  return table && Object.hasOwn(table, code) ? table[code] : undefined;
}
