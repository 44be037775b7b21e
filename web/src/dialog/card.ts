import type { SaveError } from "../errors.js";
import { button, type Child, element, fill, foldedDetails } from "./dom.js";
import { download } from "./download.js";
import type { Strings } from "./strings.js";

export interface CardContent {
  title: string;
  paragraphs: (string | false | undefined)[];
  buttons: Child[];
  details?: string;
}

/** A question that takes the place of the card's buttons. */
interface Question {
  question: string;
  list?: Node;
  decline: string;
  agree: string;
  look: "primary" | "destructive";
  work(): Promise<void>;
}

let cardCount = 0;

/** One draft or copy in the dialog: its words, its buttons, and what came of the last click. */
export class Card {
  readonly id = `card-${++cardCount}`;
  readonly element = element("div", {
    class: "card",
    role: "group",
    tabindex: "-1",
    "aria-labelledby": this.id,
  });
  settled = false;
  isBusy = false;
  isDiscarding = false;
  /** The latest action, which may still be running when the dialog closes. */
  work: Promise<void> | undefined;

  private readonly title = element("h3", { id: this.id, dir: "auto" });
  private readonly words = element("div", { id: `${this.id}-words`, class: "words" });
  private readonly comparison = element("div", { class: "comparison" });
  private readonly controls = element("div");
  private readonly status = element("p", { role: "status", class: "status" });
  private readonly alert = element("p", { role: "alert", class: "alert" });
  private readonly details = element("div");
  private readonly buttons = element("div", { class: "buttons" });
  /** The button that was pressed last, to which the focus returns after a question. */
  private pressed: HTMLElement | undefined;

  constructor(private readonly strings: Strings) {
    fill(
      this.element,
      this.title,
      this.words,
      this.comparison,
      this.controls,
      this.status,
      this.alert,
      this.details,
    );
  }

  show({ title, paragraphs, buttons, details }: CardContent): void {
    if (this.settled) return;
    this.keepFocus();
    fill(this.title, title);
    fill(this.words, ...paragraphs.map((text) => text && element("p", {}, text)));
    fill(this.controls, fill(this.buttons, ...buttons));
    fill(this.details, details && foldedDetails(this.strings.details, details));
  }

  showComparison(nodes: Node[]): void {
    // An equal comparison stays, since the user may have unfolded it.
    const isEqual = nodes.map((node) => node.textContent).join("") === this.comparison.textContent;
    if (!this.settled && !isEqual) fill(this.comparison, ...nodes);
  }

  /** A button for work that takes time and may fail. The card does one thing at a time. */
  action(label: string, work: () => Promise<void>, look?: string): HTMLButtonElement {
    return this.button(label, () => this.run(work), look);
  }

  downloadButton(name: string, text: string, onDownload: () => void): HTMLButtonElement {
    const save = (): void => {
      try {
        download(name, text);
        onDownload();
        this.say(this.strings.downloaded);
      } catch {
        this.warn(this.strings.actionFailed);
      }
    };
    return button(this.strings.download, save, "instant");
  }

  discardButton(question: string, discard: () => Promise<void>): HTMLButtonElement {
    const { cancelDiscard: decline, confirmDiscard: agree } = this.strings;
    const work = (): Promise<void> => {
      this.isDiscarding = true;
      return discard().finally(() => {
        this.isDiscarding = false;
      });
    };
    const ask = () => this.ask({ question, decline, agree, look: "destructive", work });
    return this.button(this.strings.discard, ask, "cautious");
  }

  ask({ question, list, decline, agree, look, work }: Question): void {
    if (this.settled) return;
    const restore = (): void => {
      fill(this.controls, this.buttons);
      this.pressed?.focus();
    };
    const confirm = (): void => {
      restore();
      void this.run(work);
    };
    const id = `${this.id}-question`;
    const safeAnswer = button(decline, restore);
    const panel = element(
      "div",
      { class: `confirm confirm-${look}`, role: "group", "aria-labelledby": id },
      element("p", { id }, question),
      list,
      element("div", { class: "buttons" }, safeAnswer, button(agree, confirm, look)),
    );
    // The second half of a double click must not take the focus from the safe answer.
    panel.addEventListener("mousedown", (event) => event.detail > 1 && event.preventDefault());
    this.say("");
    fill(this.controls, panel);
    safeAnswer.focus();
    panel.scrollIntoView({ block: "nearest" });
  }

  async run(work: () => Promise<void>): Promise<void> {
    if (this.isBusy || this.settled) return;
    this.setBusy(true);
    this.say(this.strings.working);
    this.work = work()
      .catch((error) => {
        const isFull = (error as SaveError | undefined)?.reason === "quota";
        this.warn(isFull ? this.strings.storageFull : this.strings.actionFailed, String(error));
      })
      .finally(() => this.setBusy(false));
    await this.work;
  }

  say(message: string): void {
    fill(this.status, message);
    fill(this.alert);
  }

  warn(message: string, details?: string): void {
    if (this.settled) return;
    fill(this.status);
    fill(this.alert, message);
    if (details) fill(this.details, foldedDetails(this.strings.details, details));
    this.alert.scrollIntoView({ block: "nearest" });
  }

  settle(message: string): void {
    this.keepFocus();
    for (const part of [this.words, this.comparison, this.controls, this.details]) fill(part);
    this.say(message);
    this.settled = true;
    this.element.classList.add("settled");
  }

  /** Settle the card, and leave not even its title. */
  erase(message: string): void {
    this.settle("");
    fill(this.title, message);
  }

  private button(label: string, action: () => unknown, look?: string): HTMLButtonElement {
    const press = (): void => {
      if (this.isBusy) return;
      this.pressed = node;
      action();
    };
    const node = button(label, press, look);
    return node;
  }

  private setBusy(busy: boolean): void {
    this.isBusy = busy;
    // The `disabled` attribute would drop the keyboard's focus.
    for (const node of this.buttons.querySelectorAll("button:not(.instant)")) {
      node.setAttribute("aria-disabled", String(busy));
    }
  }

  /** Focus that is on a button about to go would fall out of the dialog. */
  private keepFocus(): void {
    if (this.element.matches(":focus-within")) this.element.focus();
  }
}
