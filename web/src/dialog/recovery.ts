import type { Draft, FailureStatus, Store } from "../types.js";
import { type Compare, comparer } from "./comparison.js";
import { parsed } from "./differences.js";
import { element, pacer } from "./dom.js";
import { isFailed } from "./failures.js";
import { afterOtherDialogs, Modal } from "./modal.js";
import { type Host, Offers } from "./offers.js";
import { type RecoveryOptions, reloadPage, stringsOf } from "./options.js";
import type { CopiesOutcome, Outcome, RecoveryOutcome } from "./outcomes.js";
import { chosenEarlierCopy } from "./rollback.js";
import { settledCopies, unsettled } from "./settled.js";

/** The calls that have not resolved. */
const underway = new Map<Recovery, Promise<RecoveryOutcome[]>>();

/**
 * Offer failed drafts, and any draft's conflict copies, in one modal dialog. It resolves with an
 * outcome for each draft, in order. A second call waits for the first dialog to close.
 */
export function showRecovery<T, D>(
  store: Store<T, D>,
  drafts: readonly Draft<T, D>[],
  options: RecoveryOptions = {},
): Promise<RecoveryOutcome<T, D>[]> {
  const recovery = new Recovery(store as unknown as Store, drafts as unknown as Draft[], options);
  const twin = [...underway].findLast(([other]) => other.asksTheSameAs(recovery));
  const stop = store.onDelete((covers) => recovery.forget(covers));

  async function answer(): Promise<RecoveryOutcome[]> {
    if (!twin) return recovery.run();
    // A double click asks twice. The user's answer holds for both, unless the app withdrew the first.
    const [first, answered] = twin;
    const outcomes = await answered;
    return first.wasWithdrawn ? recovery.run() : outcomes;
  }

  const outcomes = answer().finally(() => {
    stop();
    underway.delete(recovery);
  });
  underway.set(recovery, outcomes);
  return outcomes as unknown as Promise<RecoveryOutcome<T, D>[]>;
}

class Recovery implements Host {
  readonly modal: Modal;
  /** Whether the app closed the dialog through its signal. */
  wasWithdrawn = false;
  private readonly all: Offers[] = [];
  private readonly outcomes: RecoveryOutcome[];
  /** The keys of the drafts that were deleted elsewhere since this dialog was asked for. */
  private readonly deleted = new Set<string>();
  private hasAllCards = false;

  constructor(
    readonly store: Store,
    private readonly drafts: readonly Draft[],
    readonly options: RecoveryOptions,
  ) {
    this.modal = new Modal(options);
    this.outcomes = drafts.map(({ key }) => ({ ...undecided(key), conflicts: [] }));
  }

  asksTheSameAs({ store, drafts }: Recovery): boolean {
    const question = (draft: Draft) => [
      draft.key,
      draft.status,
      isFailed(draft) && draft.text,
      draft.conflicts.map(({ id }) => id).join(),
    ];
    const [ours, theirs] = [this.drafts.flatMap(question), drafts.flatMap(question)];
    const isEqual = ours.length === theirs.length && ours.every((one, at) => one === theirs[at]);
    return store === this.store && isEqual;
  }

  async run(): Promise<RecoveryOutcome[]> {
    const { all, modal } = this;
    const wasLeft = await afterOtherDialogs(() => this.show());
    this.wasWithdrawn = !!this.options.signal?.aborted;
    modal.close();
    // Work that the user did not wait for still happens, so the outcomes must wait for it.
    await Promise.all(all.map(({ card }) => card.work));
    for (const { card } of all) {
      if (wasLeft && !card.settled) this.store.reportChoice("kept", modal.elapsed());
    }
    if (all.some(({ outcome }) => outcome.choice === "reload")) {
      // This waits for the next task, so that the app hears the outcome first.
      setTimeout(() => reloadPage(this.options));
    }
    return this.outcomes;
  }

  /** After a sign-out, nothing of the previous user's may stay on the screen. */
  forget(covers: (key: string) => boolean): void {
    const isOurDoing = (key: string) =>
      this.all.some(({ card, outcome }) => card.isDiscarding && outcome.key === key);
    for (const { key } of this.drafts) if (covers(key) && !isOurDoing(key)) this.deleted.add(key);
    if (this.hasAllCards) this.eraseDeleted();
  }

  /** Apply what one choice means for the other cards. */
  onChoice(chosen: Outcome, status?: FailureStatus): void {
    for (const other of this.all) {
      const hasCure = chosen.choice === "reopened" && !this.modal.signal.aborted;
      if (hasCure && status?.endsWith("-unavailable")) other.retryIf(status);
      // Discarding a draft takes its copies with it.
      const itsCopy = !("copy" in chosen) && other.outcome.key === chosen.key;
      if (chosen.choice === "discarded" && itsCopy) other.settleAs("discarded");
    }
    if (chosen.choice === "reload") this.modal.close();
    this.closeIfSettled();
  }

  onCopiesClosed(key: string, { draft }: CopiesOutcome): void {
    const choice = draft?.key === key ? "reopened" : "opened-copy";
    let isReported = false;
    for (const offers of this.all.filter(({ card }) => !card.settled)) {
      const settled = settledCopies.get(offers.outcome.copy?.id ?? "");
      if (!settled) continue;
      if (settled !== "discarded") offers.outcome.draft = draft;
      isReported ||= settled === "opened-copy";
      offers.settleAs(settled);
    }
    const outcome = this.outcomes.find((one) => one.key === key);
    if (!draft || !outcome || isReported) return;
    Object.assign(outcome, { choice, draft });
    this.all.find((offers) => offers.outcome === outcome)?.settleAs(choice);
    // The user has chosen the draft to go on with, so its other copies can wait.
    if (this.all.every(({ card, outcome }) => card.settled || outcome.key === key)) {
      this.modal.close();
    }
  }

  private async show(): Promise<boolean> {
    const { all, drafts, modal } = this;
    const strings = stringsOf(this.options);
    const offered = drafts.map((draft, at) =>
      this.offer(draft, this.outcomes[at] as RecoveryOutcome),
    );
    all.push(...(await Promise.all(offered)).flat());
    this.hasAllCards = true;
    this.eraseDeleted();
    const failedCount = all.filter(({ outcome }) => !outcome.copy).length;
    await this.compareConflicts();
    return modal.show({
      host: "portside-recovery",
      heading: failedCount ? strings.failedHeading(failedCount) : strings.conflictsHeading,
      body: element("div", { class: "cards" }, ...all.map(({ card }) => card.element)),
      reassurance: strings.reassurance,
      closeLabel: strings.notNow,
      describedBy: all.length === 1 ? `${all[0]?.card.id}-words` : "",
    });
  }

  private async offer(draft: Draft, outcome: RecoveryOutcome): Promise<Offers[]> {
    if (await this.wasDeleted(draft)) {
      if (isFailed(draft)) outcome.choice = "discarded";
      return [];
    }
    const copies = unsettled(draft.conflicts);
    outcome.conflicts = copies.map((copy) => ({ ...undecided(draft.key), copy }));
    const offered: Offers[] = [];
    if (isFailed(draft)) {
      const chosen = await chosenEarlierCopy(this.store, draft);
      if (chosen && !isFailed(chosen)) {
        // An app that has opened the separate draft as well needs nothing in this one's place.
        const isOpen = this.drafts.some(({ key }) => key === chosen.key);
        if (!isOpen) Object.assign(outcome, { choice: "opened-copy", draft: chosen });
        return [];
      }
      const offers = new Offers(this, outcome);
      await offers.showFailure(chosen?.status === "runtime-unavailable" ? chosen : draft);
      offered.push(offers);
    }
    for (const conflict of outcome.conflicts) {
      const offers = new Offers(this, conflict);
      offers.showConflict(conflict.copy);
      offered.push(offers);
    }
    return offered;
  }

  /** The app may still hold a draft that it opened before a sign-out. */
  private async wasDeleted(draft: Draft): Promise<boolean> {
    if (!isFailed(draft)) return draft.isDeleted();
    const { key, text } = draft;
    return text !== null && (await this.store.export(key).catch(() => text)) === null;
  }

  /** This comes before the dialog appears, since a comparison would move its card's buttons. */
  private async compareConflicts(): Promise<void> {
    let against: { key: string; compare: Compare } | undefined;
    const pace = pacer();
    for (const { card, outcome } of this.all) {
      const { key, copy } = outcome;
      if (!copy) continue;
      if (against?.key !== key) {
        const text = await this.store.export(key).catch(() => null);
        against = { key, compare: comparer(text, stringsOf(this.options)) };
      }
      await pace(copy.text);
      if (this.modal.signal.aborted) return;
      card.showComparison(against.compare(copy.text, parsed(copy.text)));
    }
  }

  private eraseDeleted(): void {
    for (const offers of this.all) offers.eraseIf((key) => this.deleted.has(key));
    this.closeIfSettled();
  }

  private closeIfSettled(): void {
    if (this.all.every(({ card }) => card.settled)) this.modal.close();
  }
}

function undecided(key: string): Outcome {
  return { key, choice: "kept", downloaded: false };
}
