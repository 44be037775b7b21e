// One entry in the list of copies, and what the user can do with it.
import type { Copy, Draft, Failure, Reason } from "../types.js";
import { Card } from "./card.js";
import type { Entry } from "./entries.js";
import { explain, isFailed, technicalDetails } from "./failures.js";
import { stringsOf } from "./options.js";
import type { CopiesOutcome } from "./outcomes.js";
import { isRemoval } from "./salvage.js";
import { settledCopies } from "./settled.js";
import type { Strings } from "./strings.js";

interface List {
  report(choice: string): void;
  /** The user has a draft to go on with. */
  finish(outcome: CopiesOutcome): void;
}

const REASONS = {
  upgrade: "keptUpgrade",
  "lossy-upgrade": "keptLossyUpgrade",
  salvage: "keptSalvage",
  "failed-part": "keptFailedPart",
  "rounded-numbers": "keptRoundedNumbers",
  replaced: "keptReplaced",
  conflict: "keptConflict",
  "failed-save": "keptFailedSave",
  fragment: "keptFragment",
} satisfies Record<Reason, keyof Strings>;

export function whyKept({ reason }: Copy, strings: Strings): string {
  // A later release may keep a copy for a reason that this one does not know.
  return strings[REASONS[reason] ?? "keptUpgrade"];
}

export class CopyCard {
  readonly card: Card;
  private readonly strings: Strings;
  private readonly copy: Copy | undefined;
  /** The key that the entry's text belongs to. */
  readonly key: string;
  /** The draft's text that the card's differences were found against. */
  comparedWith: string | null | undefined;

  constructor(
    readonly entry: Entry,
    readonly text: string,
    title: string,
    private readonly list: List,
  ) {
    const { source, scope, isMain, opensAnyway, isDraftTooNew } = entry;
    const strings = stringsOf(scope.options);
    const card = new Card(strings);
    const copy = typeof source === "string" ? undefined : source;
    this.strings = strings;
    this.card = card;
    this.copy = copy;
    this.key = copy?.key ?? (source as string);

    const isTooNew = copy?.tooNew ?? entry.isTooNew;
    const mayOpen = !isTooNew && copy?.reason !== "fragment" && copy?.reason !== "salvage";
    const draftWords = isMain ? strings.mainDraft : strings.separateDraft;
    const question = copy ? strings.discardKeptQuestion : strings.discardDraftQuestion;
    const openLabel = copy ? strings.openConflict : strings.open;
    card.show({
      title: copy
        ? strings.datedTitle(title, new Date(copy.savedAt))
        : isMain
          ? title
          : strings.copyTitle(title),
      paragraphs: [
        copy ? whyKept(copy, strings) : draftWords,
        !!entry.copiedAt && strings.copiedFrom(strings.when(new Date(entry.copiedAt))),
        copy?.openedAs && strings.alreadyOpened,
        copy?.persisted === false && strings.copyNotPersisted,
        isTooNew && !opensAnyway && strings.copyTooNew,
      ],
      buttons: [
        (mayOpen || opensAnyway) && card.action(openLabel, () => this.open()),
        mayOpen && !isMain && !isDraftTooNew && card.action(strings.restore, () => this.restore()),
        card.downloadButton(copy ? `${this.key}-copy` : this.key, text, () =>
          list.report("downloaded"),
        ),
        !isMain && !(isTooNew && !copy) && card.discardButton(question, () => this.discard()),
      ],
    });
  }

  private async open(): Promise<void> {
    const { copy, key } = this;
    const { store } = this.entry.scope;
    if (copy && !copy.openedAs && !(await this.checkOpens())) return;
    this.finish("opened-copy", await (copy ? store.openCopy(copy) : store.open(key)));
  }

  private async restore(): Promise<void> {
    const { copy, key, text, entry } = this;
    const { store } = entry.scope;
    if (!(await this.checkUnchanged()) || !(await this.checkOpens())) return;
    const draft = await store.restore(copy ?? { key: entry.draftKey, text });
    // The notice points to a separate draft until this release has opened it.
    if (!copy) await store.open(key);
    this.finish("restored", draft);
  }

  private async discard(): Promise<void> {
    const { copy, key } = this;
    const { store } = this.entry.scope;
    if (!(await this.checkUnchanged())) return;
    await (copy ? store.discardCopy(copy) : store.discard(key));
    if (copy) settledCopies.set(copy.id, "discarded");
    this.list.report("discarded");
    this.card.settle(this.strings.discarded);
  }

  private finish(choice: "opened-copy" | "restored", draft: Draft): void {
    if (isFailed(draft)) {
      this.refuse(draft);
      return;
    }
    if (draft.status === "missing") throw new Error(`${draft.key} is no longer stored`);
    const chosen = choice === "restored" ? "reopened" : choice;
    if (this.copy) settledCopies.set(this.copy.id, chosen);
    this.list.report(choice);
    this.list.finish({ choice, draft });
  }

  /** A copy that does not open must neither replace a draft that does, nor become one more draft. */
  private async checkOpens(): Promise<boolean> {
    const preview = await this.entry.scope.store.previewSalvage({ text: this.text });
    if (preview.status !== "ready") this.refuse(preview);
    else if (preview.issues.some(isRemoval)) this.card.warn(this.cannotOpen(this.strings.invalid));
    else return true;
    return false;
  }

  /** A separate draft may have been edited since the user was shown it. */
  private async checkUnchanged(): Promise<boolean> {
    if (this.copy || (await this.entry.scope.store.export(this.key)) === this.text) return true;
    this.card.warn(this.strings.changedSinceListed);
    return false;
  }

  private refuse(failure: Failure): void {
    const why = explain(failure, this.entry.scope.options);
    this.card.warn(this.cannotOpen(why), technicalDetails(this.key, failure));
  }

  private cannotOpen(why: string): string {
    return `${this.strings.copyFailed} ${why}`;
  }
}
