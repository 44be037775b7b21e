import type { SaveError } from "../errors.js";
import type { Copy, Draft, FailedDraft, FailureStatus, Store } from "../types.js";
import { Card } from "./card.js";
import { button } from "./dom.js";
import { download } from "./download.js";
import { lookUp, type RecoveryOptions, shorten, stringsOf, titleOf } from "./options.js";
import type { Choice, Outcome } from "./outcomes.js";
import type { Strings } from "./strings.js";

type Offer = "retry" | "reload" | "original" | "discard";

// Discard is withheld wherever the draft is known to be sound and opens under other conditions.
const FAILURES = {
  "too-old": ["tooOld", ["discard"]],
  "too-new": ["tooNew", ["reload", "original"]],
  invalid: ["invalid", ["original", "discard"]],
  "porter-failed": ["porterFailed", ["retry", "discard"]],
  refused: ["refused", ["discard"]],
  "runtime-unavailable": ["runtimeUnavailable", ["retry"]],
  "storage-unavailable": ["storageUnavailable", ["retry"]],
} satisfies Record<FailureStatus, [keyof Strings, Offer[]]>;

const DETAILS_LENGTH = 4000;

/** The ids of copies that the user has dealt with. An open draft goes on listing them. */
const settledCopies = new Set<string>();

export function openConflicts(draft: { conflicts: Copy[] }): Copy[] {
  return draft.conflicts.filter(({ id }) => !settledCopies.has(id));
}

export function isFailed<T, D>(draft: Draft<T, D>): draft is FailedDraft<T, D> {
  return draft.status !== "ready" && draft.status !== "missing";
}

/** What the dialog offers for one failed draft or one conflict copy, and what the user chose. */
export class Offers<T, D> {
  readonly card: Card;
  private readonly strings: Strings;
  /** The draft on the card, unless that is a conflict copy or a draft that opens now. */
  private failed: FailedDraft<T, D> | undefined;

  constructor(
    private readonly store: Store<T, D>,
    readonly outcome: Outcome<T, D>,
    private readonly options: RecoveryOptions,
    onChoice: (status?: FailureStatus) => void,
  ) {
    this.strings = stringsOf(options);
    this.card = new Card(this.strings, () => onChoice(this.failed?.status));
  }

  async showFailure(draft: FailedDraft<T, D>): Promise<void> {
    const { card, strings, options } = this;
    const [explanation] = FAILURES[draft.status];
    const offers: Offer[] = FAILURES[draft.status][1];
    const original = offers.includes("original") ? await this.findOriginal(draft) : undefined;
    const refusal = "code" in draft.error && lookUp(options.refusals, String(draft.error.code));
    const mendable = offers.includes("retry") || offers.includes("reload");
    this.failed = draft;
    card.show({
      title: this.title(draft.key, draft.text),
      paragraphs: [
        refusal || strings[explanation],
        ...(original ? [strings.original(strings.when(new Date(original.savedAt)))] : []),
      ],
      buttons: [
        offers.includes("retry") && card.action(strings.retry, () => this.retry(draft), "primary"),
        offers.includes("reload") &&
          button(strings.reload, () => this.choose("reload", strings.working), "primary instant"),
        draft.text !== null && this.downloadButton(draft.key, draft.text, !mendable),
        original && card.action(strings.openOriginal, () => this.openCopy(original)),
        offers.includes("discard") &&
          card.discardButton(strings.discardDraftQuestion, () => this.discard(draft)),
      ],
      details: technicalDetails(draft),
    });
  }

  showConflict(copy: Copy): void {
    const { card, strings } = this;
    const discard = async (): Promise<void> => {
      await this.store.discardCopy(copy);
      settledCopies.add(copy.id);
      this.choose("discarded", strings.discarded);
    };
    card.show({
      title: strings.copyTitle(this.title(copy.key, copy.text)),
      paragraphs: [strings.conflict(strings.when(new Date(copy.savedAt)))],
      buttons: [
        card.action(strings.openConflict, () => this.openCopy(copy), "primary"),
        this.downloadButton(`${copy.key}-copy`, copy.text, false),
        card.discardButton(strings.discardCopyQuestion, discard),
      ],
    });
  }

  /** The runtime and storage are shared, so what cured one draft cures the others. */
  retryIf(status: FailureStatus): void {
    const draft = this.failed;
    if (draft?.status === status) void this.card.run(() => this.retry(draft));
  }

  /** Discarding a draft takes its copies with it. */
  markDiscarded(): void {
    if (!this.card.settled) this.choose("discarded", this.strings.discarded);
  }

  private async retry({ key }: FailedDraft<T, D>): Promise<void> {
    await this.opened(await this.store.open(key));
  }

  private async openCopy(copy: Copy): Promise<void> {
    const draft = await this.store.openCopy(copy);
    settledCopies.add(copy.id);
    await this.opened(draft);
  }

  private async opened(draft: Draft<T, D>): Promise<void> {
    if (isFailed(draft)) {
      await this.showFailure(draft);
      this.card.warn(this.strings.stillFailing);
      return;
    }
    this.outcome.draft = draft;
    if (draft.key === this.outcome.key) this.choose("reopened", this.strings.reopened);
    else this.choose("opened-copy", this.strings.openedCopy);
  }

  private async discard(draft: FailedDraft<T, D>): Promise<void> {
    try {
      await this.store.discard(draft);
    } catch (error) {
      if ((error as SaveError | undefined)?.reason !== "conflict") throw error;
      return this.showChanged(draft);
    }
    this.discarded(draft);
  }

  private discarded({ key }: FailedDraft<T, D>): void {
    // If this was a copy that failed to open in its turn, the draft that it came from is still there.
    const ownDraft = key === this.outcome.key || "copy" in this.outcome;
    this.choose(ownDraft ? "discarded" : "kept", this.strings.discarded);
  }

  /** The user agreed to discard a text that is no longer there, so show them what is. */
  private async showChanged(before: FailedDraft<T, D>): Promise<void> {
    const { card, strings } = this;
    const draft = await this.store.open(before.key);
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

  private async findOriginal({ key, text }: FailedDraft<T, D>): Promise<Copy | undefined> {
    // The other offers stand even if the copies cannot be read.
    const copies = await this.store.copies(key).catch(() => []);
    return copies.find((copy) => copy.kind === "original" && !copy.tooNew && copy.text !== text);
  }

  private downloadButton(name: string, text: string, primary: boolean): HTMLButtonElement {
    const save = (): void => {
      try {
        download(name, text);
        this.outcome.downloaded = true;
        this.card.say(this.strings.downloaded);
      } catch {
        this.card.warn(this.strings.actionFailed);
      }
    };
    return button(this.strings.download, save, primary ? "primary instant" : "instant");
  }

  private title(key: string, text: string | null): string {
    const title = titleOf(this.options, key, () => JSON.parse(text ?? ""));
    return key === this.outcome.key ? title : this.strings.copyTitle(title);
  }

  private choose(choice: Choice, message: string): void {
    this.outcome.choice = choice;
    this.card.settle(message);
  }
}

function technicalDetails<T, D>({ key, status, error }: FailedDraft<T, D>): string {
  const fields = Object.entries({ key, status, ...error, cause: error.cause })
    .filter(([name, value]) => value != null && name !== "name" && name !== "message")
    .map(([name, value]) => `${name}: ${spell(value)}`);
  return shorten([String(error), "", ...fields].join("\n"), DETAILS_LENGTH);
}

function spell(value: unknown): string {
  return typeof value === "object" && !(value instanceof Error)
    ? JSON.stringify(value)
    : String(value);
}
