import type { SaveError } from "../errors.js";
import type { Copy, Draft, FailedDraft, FailureStatus, Store } from "../types.js";
import { Card } from "./card.js";
import { listCopies } from "./copies.js";
import { whyKept } from "./copy-card.js";
import { parsed } from "./differences.js";
import { button } from "./dom.js";
import { explain, isFailed, technicalDetails } from "./failures.js";
import type { Modal } from "./modal.js";
import { type RecoveryOptions, stringsOf, titleOf } from "./options.js";
import type { Choice, CopiesOutcome, Outcome } from "./outcomes.js";
import { earlierCopy, hasReloadFailed } from "./rollback.js";
import { isRemoval, listLosses, whyNotSalvaged } from "./salvage.js";
import { settledCopies } from "./settled.js";
import type { Strings } from "./strings.js";

type Offer = "retry" | "reload" | "salvage" | "original" | "discard";

// Discard is withheld wherever the draft is known to be sound and opens under other conditions.
const OFFERS: Record<FailureStatus, Offer[]> = {
  "too-old": ["discard"],
  "too-new": ["reload", "original"],
  invalid: ["salvage", "original", "discard"],
  "porter-failed": ["retry", "discard"],
  refused: ["discard"],
  "runtime-unavailable": ["retry"],
  "storage-unavailable": ["retry"],
};

/** What a card needs from the dialog that it is in. */
export interface Host {
  store: Store;
  options: RecoveryOptions;
  modal: Modal;
  /** The card has been settled. `status` is that of the failed draft which it showed. */
  onChoice(outcome: Outcome, status?: FailureStatus): void;
  /** The user is back from the list of this draft's copies. */
  onCopiesClosed(key: string, outcome: CopiesOutcome): void;
}

/** What the dialog offers for one failed draft or one conflict copy, and what the user chose. */
export class Offers {
  readonly card: Card;
  private readonly strings: Strings;
  /** The draft on the card, unless that is a conflict copy or a draft that opens now. */
  private failed: FailedDraft | undefined;

  constructor(
    private readonly host: Host,
    readonly outcome: Outcome & { copy?: Copy },
  ) {
    this.strings = stringsOf(host.options);
    this.card = new Card(this.strings);
  }

  async showFailure(draft: FailedDraft): Promise<void> {
    const { card, strings } = this;
    const { store, options } = this.host;
    const { key, text, status } = draft;
    // The other offers stand even if the copies cannot be read.
    const [copies, listed] = await Promise.all([
      store.copies(key).catch(() => []),
      store.list(key).catch(() => []),
    ]);
    const has = (offer: Offer) => OFFERS[status].includes(offer);
    const original = has("original") ? earlierCopy(copies, text) : undefined;
    // The list of copies can do no more than this card with a too-new draft's earlier copy.
    const hasOthers =
      listed.some((other) => other.key !== key) ||
      copies.some((copy) => copy !== original || status !== "too-new");
    const isStranded = has("reload") && hasReloadFailed(draft);
    const state = listed.find((own) => own.key === key)?.state;
    // Only an outdated draft needs an update. Any other lacked the tools that check it.
    const whyOffline = state === "unknown" ? strings.uncheckedOffline : strings.notLoaded;
    const isUnchecked = status === "runtime-unavailable" && state !== "outdated";
    const canSalvage = has("salvage") && parsed(text) !== undefined;
    const retry = has("retry") && card.action(strings.retry, () => this.retry(draft));
    const salvage = canSalvage && card.action(strings.salvage, () => this.offerSalvage(draft));
    const reload =
      has("reload") &&
      button(strings.reload, () => this.choose("reload", strings.working), "instant");
    const download = text !== null && this.downloadButton(key, text);
    const earlier = original && card.action(strings.openOriginal, () => this.openCopy(original));
    const buttons = (
      isStranded ? [earlier, download, reload] : [retry, salvage, reload, download, earlier]
    ).filter((node) => !!node);
    buttons[0]?.classList.add("primary");

    this.failed = draft;
    card.show({
      title: this.title(key, text),
      paragraphs: [
        (isStranded && strings.tooNewAfterReload) ||
          (isUnchecked && whyOffline) ||
          explain(draft, options),
        has("salvage") && !canSalvage && strings.unreadable,
        original && strings.original(strings.when(new Date(original.savedAt))),
        original?.openedAs && strings.alreadyOpened,
      ],
      buttons: [
        ...buttons,
        hasOthers && this.copiesButton(key),
        has("discard") &&
          card.discardButton(strings.discardDraftQuestion, () => this.discard(draft)),
      ],
      details: technicalDetails(key, draft),
    });
  }

  showConflict(copy: Copy): void {
    const { card, strings } = this;
    const discard = async (): Promise<void> => {
      await this.host.store.discardCopy(copy);
      settledCopies.set(copy.id, "discarded");
      this.choose("discarded", strings.discarded);
    };
    const when = strings.when(new Date(copy.savedAt));
    const why =
      copy.reason === "conflict"
        ? strings.conflict(when)
        : `${whyKept(copy, strings)} ${strings.keptOn(when)}`;
    card.show({
      title: strings.copyTitle(this.title(copy.key, copy.text)),
      paragraphs: [why, !copy.persisted && strings.copyNotPersisted],
      buttons: [
        copy.reason !== "fragment" &&
          card.action(strings.openConflict, () => this.openCopy(copy), "primary"),
        this.downloadButton(`${copy.key}-copy`, copy.text),
        this.copiesButton(copy.key),
        card.discardButton(strings.discardCopyQuestion, discard),
      ],
    });
  }

  /** The runtime and storage are shared, so what cured one draft cures the others. */
  retryIf(status: FailureStatus): void {
    const draft = this.failed;
    if (draft?.status === status) void this.card.run(() => this.retry(draft));
  }

  /** Record a choice that the user made on another card, or in the list of copies. */
  settleAs(choice: Choice): void {
    const { discarded, openedCopy, reopened } = this.strings;
    const message =
      choice === "discarded" ? discarded : choice === "reopened" ? reopened : openedCopy;
    if (!this.card.settled) this.settle(choice, message);
  }

  /** Take everything off the card if its draft was deleted elsewhere, as at a sign-out. */
  eraseIf(covers: (key: string) => boolean): void {
    if (!covers(this.outcome.key)) return;
    this.card.erase(this.strings.deletedElsewhere);
    this.outcome.draft = undefined;
    this.outcome.choice = "discarded";
  }

  private async retry({ key }: FailedDraft): Promise<void> {
    await this.opened(await this.host.store.open(key));
  }

  private async openCopy(copy: Copy): Promise<void> {
    const draft = await this.host.store.openCopy(copy);
    settledCopies.set(copy.id, "opened-copy");
    await this.opened(draft);
  }

  private async offerSalvage(draft: FailedDraft): Promise<void> {
    const { card, strings } = this;
    const { store, options } = this.host;
    const preview = await store.previewSalvage(draft);
    if (preview.status !== "ready") {
      card.warn(whyNotSalvaged(preview, options), technicalDetails(draft.key, preview));
      this.report("failed");
      return;
    }
    card.ask({
      question: strings.salvageQuestion(preview.issues.filter(isRemoval).length),
      list: listLosses(draft.text, preview.issues, options),
      decline: strings.cancel,
      agree: strings.confirmSalvage,
      look: "primary",
      work: async () => this.opened(await store.salvage(draft), "salvaged"),
    });
  }

  private async opened(draft: Draft, reportedAs?: string): Promise<void> {
    if (isFailed(draft)) {
      await this.showFailure(draft);
      this.card.warn(this.strings.stillFailing);
      this.report("failed");
      return;
    }
    if (this.card.settled) return;
    this.outcome.draft = draft;
    const choice = draft.key === this.outcome.key ? "reopened" : "opened-copy";
    this.report(reportedAs ?? choice);
    this.settleAs(choice);
  }

  private async discard(draft: FailedDraft): Promise<void> {
    try {
      await this.host.store.discard(draft);
    } catch (error) {
      if ((error as SaveError | undefined)?.reason !== "conflict") throw error;
      return this.showChanged(draft);
    }
    this.discarded(draft);
  }

  private discarded({ key }: FailedDraft): void {
    // If this was a copy that failed to open in its turn, the draft that it came from is still there.
    const ownDraft = key === this.outcome.key || "copy" in this.outcome;
    this.report("discarded");
    this.settle(ownDraft ? "discarded" : "kept", this.strings.discarded);
  }

  /** The user agreed to discard a text that is no longer there, so show them what is. */
  private async showChanged(before: FailedDraft): Promise<void> {
    const { card, strings } = this;
    const draft = await this.host.store.open(before.key);
    if (draft.status === "missing" && !draft.conflicts.length) return this.discarded(before);
    if (isFailed(draft)) {
      await this.showFailure(draft);
    } else {
      this.failed = undefined;
      card.show({
        title: this.title(before.key, before.text),
        paragraphs: [strings.opensNow],
        buttons: [card.action(strings.open, () => this.retry(before), "primary")],
      });
    }
    card.warn(strings.changedElsewhere);
  }

  private copiesButton(key: string): HTMLButtonElement {
    const { store, options, modal } = this.host;
    return this.card.action(this.strings.seeCopies, async () => {
      this.card.say("");
      // The list opens on top of this dialog, and so must not wait for it to close.
      const onTop = { ...options, signal: modal.signal };
      const outcome = await listCopies([{ store, key, options }], onTop, (show) => show());
      this.host.onCopiesClosed(this.outcome.key, outcome);
      if (this.failed && !this.card.settled && !modal.signal.aborted) {
        await this.showFailure(this.failed);
      }
    });
  }

  private downloadButton(name: string, text: string): HTMLButtonElement {
    return this.card.downloadButton(name, text, () => {
      this.outcome.downloaded = true;
      this.report("downloaded");
    });
  }

  private title(key: string, text: string | null): string {
    const title = titleOf(this.host.options, this.outcome.key, () => JSON.parse(text ?? ""));
    return key === this.outcome.key ? title : this.strings.copyTitle(title);
  }

  private choose(choice: Choice, message: string): void {
    this.report(choice);
    this.settle(choice, message);
  }

  private settle(choice: Choice, message: string): void {
    this.outcome.choice = choice;
    this.card.settle(message);
    this.host.onChoice(this.outcome, this.failed?.status);
  }

  private report(choice: string): void {
    this.host.store.reportChoice(choice, this.host.modal.elapsed());
  }
}
