// The dialog that lists everything which is kept beside a draft.
import type { Store } from "../types.js";
import { type Compare, comparer } from "./comparison.js";
import { CopyCard } from "./copy-card.js";
import { parsed } from "./differences.js";
import { button, element, fill, foldedDetails, pacer } from "./dom.js";
import { type Entry, readEntries, type Scope } from "./entries.js";
import { afterOtherDialogs, Modal } from "./modal.js";
import { type ModalOptions, type RecoveryOptions, stringsOf, titleOf } from "./options.js";
import type { CopiesOutcome } from "./outcomes.js";
import type { Strings } from "./strings.js";

const PAGE_SIZE = 20;

/** The calls that have not resolved, so that a double click shows one dialog. */
const underway = new Map<Scope, Promise<CopiesOutcome>>();

/**
 * List a draft's originals, conflict copies and separate drafts in a modal dialog, or without a
 * key the whole store's. It resolves when it closes, with the draft to go on with if there is one.
 */
export function showCopies<T, D>(
  store: Store<T, D>,
  key?: string,
  options: Omit<RecoveryOptions, "reload"> = {},
): Promise<CopiesOutcome<T, D>> {
  const scope = { store: store as unknown as Store, key, options };
  const [, twin] =
    [...underway].find(
      ([other]) =>
        other.store === scope.store && other.key === key && !other.options.signal?.aborted,
    ) ?? [];
  const outcome = twin ?? listCopies([scope], options).finally(() => underway.delete(scope));
  if (!twin) underway.set(scope, outcome);
  return outcome as unknown as Promise<CopiesOutcome<T, D>>;
}

/** `inTurn` decides when the dialog appears. By default it waits for the others to close. */
export async function listCopies(
  scopes: Scope[],
  options: ModalOptions,
  inTurn = afterOtherDialogs<boolean>,
): Promise<CopiesOutcome> {
  const list = new CopyList(scopes, options);
  const stops = scopes.flatMap((scope) => [
    scope.store.onDelete((covers) => list.forget(scope, covers)),
    scope.store.subscribe((key) => list.noteChange(key)),
  ]);
  try {
    return await list.result(await inTurn(() => list.show()));
  } finally {
    for (const stop of stops) stop();
  }
}

class CopyList {
  private readonly modal: Modal;
  private readonly strings: Strings;
  private readonly cards = element("div");
  private readonly status = element("p", { role: "status", class: "status" });
  private readonly problem = element("div", { role: "alert" });
  private readonly more: HTMLButtonElement;
  private readonly shown = new Map<string, CopyCard>();
  private entries: Entry[] = [];
  private isUpToDate = false;
  private wanted = PAGE_SIZE;
  /** A new reading of the store, or a deletion, ends the one before it. */
  private reading = {};
  private outcome: CopiesOutcome = { choice: "kept" };

  constructor(
    private readonly scopes: Scope[],
    options: ModalOptions,
  ) {
    this.modal = new Modal(options);
    this.strings = stringsOf(options);
    this.more = button(this.strings.showMore, () => this.showMore());
    this.more.hidden = true;
  }

  async show(): Promise<boolean> {
    const { strings, scopes, modal } = this;
    if (modal.signal.aborted) return false;
    const isWholeStore = scopes[0]?.key === undefined;
    fill(this.status, strings.working);
    void this.read();
    return modal.show({
      host: "portside-copies",
      heading: strings.copiesHeading(isWholeStore || scopes.length > 1),
      body: element(
        "div",
        { class: "cards" },
        this.cards,
        element("div", { class: "end" }, this.status, this.problem, this.more),
      ),
      reassurance: strings.copiesReassurance,
      closeLabel: strings.close,
    });
  }

  /** Work that the user did not wait for still happens, so the outcome must wait for it. */
  async result(wasLeft: boolean): Promise<CopiesOutcome> {
    await Promise.all([...this.shown.values()].map(({ card }) => card.work));
    if (wasLeft && !this.outcome.draft) {
      this.scopes[0]?.store.reportChoice("kept", this.modal.elapsed());
    }
    return this.outcome;
  }

  /** After a sign-out, nothing of the previous user's may stay on the screen. */
  forget(scope: Scope, covers: (key: string) => boolean): void {
    if (scope.key !== undefined && covers(scope.key)) this.modal.close();
    for (const [id, { card, key, entry }] of this.shown) {
      if (entry.scope !== scope || !(covers(key) || covers(entry.draftKey))) continue;
      // A separate draft that the user is discarding here stays, to say that it was discarded.
      if (card.isDiscarding && !covers(entry.draftKey)) continue;
      this.remove(id);
    }
    void this.read();
  }

  noteChange(key: string | null): void {
    const isListed = ({ draftKey, source }: Entry) => draftKey === key || source === key;
    if (key === null || this.entries.some(isListed)) void this.read();
  }

  private async showMore(): Promise<void> {
    const first = this.entries[this.wanted];
    this.wanted += PAGE_SIZE;
    await this.read(!this.isUpToDate);
    this.shown.get(first?.id ?? "")?.card.element.focus();
  }

  private async read(asksStore = true): Promise<void> {
    const reading = {};
    this.reading = reading;
    const isStale = () => this.reading !== reading || this.modal.signal.aborted;
    if (isStale()) return;
    try {
      if (asksStore) {
        this.isUpToDate = false;
        const entries = (await Promise.all(this.scopes.map(readEntries))).flat();
        if (isStale()) return;
        [this.entries, this.isUpToDate] = [entries, true];
      }
      await this.showEntries(isStale);
      fill(this.problem);
    } catch (error) {
      if (isStale()) return;
      fill(this.status);
      fill(
        this.problem,
        element("p", { class: "alert" }, this.strings.copiesUnreadable),
        button(this.strings.retry, () => this.read()),
        foldedDetails(this.strings.details, String(error)),
      );
    }
  }

  private async showEntries(isStale: () => boolean): Promise<void> {
    const { entries, shown, strings } = this;
    const ids = new Set(entries.map(({ id }) => id));
    for (const [id, { card }] of shown) {
      if (!ids.has(id) && !card.settled && !card.isBusy) this.remove(id);
    }
    let against: { entry: Entry; text: string | null; compare: Compare } | undefined;
    const pace = pacer();
    let previous: Element | undefined;
    for (const entry of entries.slice(0, this.wanted)) {
      const { id, source, draftKey, scope } = entry;
      if (against?.entry.draftKey !== draftKey || against.entry.scope !== scope) {
        const text = await scope.store.export(draftKey);
        against = { entry, text, compare: comparer(text, strings) };
      }
      const text = typeof source === "string" ? await scope.store.export(source) : source.text;
      const old = shown.get(id);
      const isUnchanged = old?.text === text && old.comparedWith === against.text;
      if (text !== null && !isUnchanged) await pace(text);
      if (isStale()) return;
      if (text === null) continue;
      if (!isUnchanged) {
        if (old && old.text !== text && !old.card.isBusy) this.remove(id);
        const stored = parsed(text);
        const listed = shown.get(id) ?? this.add(entry, text, stored, previous);
        listed.card.showComparison(against.compare(text, stored));
        listed.comparedWith = against.text;
      }
      previous = shown.get(id)?.card.element;
    }
    fill(this.status, !entries.length && strings.noCopies);
    this.more.hidden = entries.length <= this.wanted;
  }

  private add(entry: Entry, text: string, stored: unknown, previous?: Element): CopyCard {
    const added = new CopyCard(entry, text, titleOfEntry(entry, stored), {
      report: (choice) => entry.scope.store.reportChoice(choice, this.modal.elapsed()),
      finish: (outcome) => {
        this.outcome = outcome;
        this.modal.close();
      },
    });
    this.shown.set(entry.id, added);
    if (previous) previous.after(added.card.element);
    else this.cards.prepend(added.card.element);
    return added;
  }

  private remove(id: string): void {
    const node = this.shown.get(id)?.card.element;
    if (node?.matches(":focus-within")) node.closest("dialog")?.querySelector("h2")?.focus();
    node?.remove();
    this.shown.delete(id);
  }
}

function titleOfEntry({ scope, source, isMain, draftKey }: Entry, stored: unknown): string {
  return titleOf(scope.options, isMain ? (source as string) : draftKey, () => stored);
}
