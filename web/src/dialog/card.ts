import type { SaveError } from "../errors.js";
import { button, type Child, element, fill, foldedDetails } from "./dom.js";
import type { Strings } from "./strings.js";

export interface CardContent {
  title: string;
  paragraphs: string[];
  buttons: Child[];
  details?: string;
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
  /** A deletion that the dialog must wait for, or it would report the draft as kept. */
  discarding: Promise<void> | undefined;

  private readonly title = element("h3", { id: this.id, dir: "auto" });
  private readonly words = element("div", { id: `${this.id}-words`, class: "words" });
  private readonly controls = element("div");
  private readonly status = element("p", { role: "status", class: "status" });
  private readonly alert = element("p", { role: "alert", class: "alert" });
  private readonly details = element("div");
  private readonly buttons = element("div", { class: "buttons" });
  private busy = false;

  constructor(
    private readonly strings: Strings,
    private readonly onSettled: () => void,
  ) {
    fill(
      this.element,
      this.title,
      this.words,
      this.controls,
      this.status,
      this.alert,
      this.details,
    );
  }

  show({ title, paragraphs, buttons, details }: CardContent): void {
    this.keepFocus();
    fill(this.title, title);
    fill(this.words, ...paragraphs.map((text) => element("p", {}, text)));
    fill(this.controls, fill(this.buttons, ...buttons));
    fill(this.details, details && foldedDetails(this.strings.details, details));
  }

  /** A button for work that takes time and may fail. The card does one thing at a time. */
  action(label: string, work: () => Promise<void>, look?: string): HTMLButtonElement {
    return button(label, () => this.run(work), look);
  }

  discardButton(question: string, discard: () => Promise<void>): HTMLButtonElement {
    const restore = (): void => {
      fill(this.controls, this.buttons);
      opener.focus();
    };
    const confirm = (): void => {
      restore();
      this.discarding = this.run(discard);
    };
    const ask = (): void => {
      if (this.busy) return;
      const id = `${this.id}-question`;
      const keep = button(this.strings.cancelDiscard, restore);
      const destroy = button(this.strings.confirmDiscard, confirm, "destructive");
      const panel = element(
        "div",
        { class: "confirm", role: "group", "aria-labelledby": id },
        element("p", { id }, question),
        element("div", { class: "buttons" }, keep, destroy),
      );
      // The second half of a double click must not take the focus from the safe answer.
      panel.addEventListener("mousedown", (event) => event.detail > 1 && event.preventDefault());
      this.say("");
      fill(this.controls, panel);
      keep.focus();
    };
    const opener = button(this.strings.discard, ask, "cautious");
    return opener;
  }

  async run(work: () => Promise<void>): Promise<void> {
    if (this.busy || this.settled) return;
    this.setBusy(true);
    this.say(this.strings.working);
    try {
      await work();
    } catch (error) {
      const full = (error as SaveError | undefined)?.reason === "quota";
      this.warn(full ? this.strings.storageFull : this.strings.actionFailed);
      fill(this.details, foldedDetails(this.strings.details, String(error)));
    } finally {
      this.setBusy(false);
    }
  }

  say(message: string): void {
    fill(this.status, message);
    fill(this.alert);
  }

  warn(message: string): void {
    fill(this.status);
    fill(this.alert, message);
  }

  settle(message: string): void {
    this.keepFocus();
    for (const part of [this.words, this.controls, this.details]) fill(part);
    this.say(message);
    this.settled = true;
    this.element.classList.add("settled");
    this.onSettled();
  }

  private setBusy(busy: boolean): void {
    this.busy = busy;
    // Not `disabled`, which would drop the keyboard's focus.
    for (const node of this.buttons.querySelectorAll("button:not(.instant)")) {
      node.setAttribute("aria-disabled", String(busy));
    }
  }

  /** Focus that is on a button about to go would fall out of the dialog. */
  private keepFocus(): void {
    if (this.element.matches(":focus-within")) this.element.focus();
  }
}
