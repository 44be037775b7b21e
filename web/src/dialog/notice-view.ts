import type { Issue } from "../types.js";
import { button, element, fill, foldedDetails, mount } from "./dom.js";
import { type DialogOptions, shorten, stringsOf } from "./options.js";
import type { Strings } from "./strings.js";
import type { IssueSummary } from "./words.js";

export interface Item extends Omit<IssueSummary, "code" | "issues"> {
  count: number;
  /** The draft's title, if the notice is about several. */
  draft?: string;
}

interface Content {
  heading: string;
  items: Item[];
  issues: Issue[];
  onReview: (() => void) | undefined;
}

/** The notice counts as seen once it was in sight at this many looks in a row. */
const LOOKS = 3;
const LOOK_INTERVAL = 300;
const DETAILS_LENGTH = 10_000;

export class NoticeView {
  private readonly heading = element("h2", { id: "heading" });
  private readonly list = element("ul");
  private readonly details = foldedDetails("", "");
  private readonly items = element(
    "div",
    { class: "items", tabindex: "0" },
    this.list,
    this.details,
  );
  private readonly review = button("", () => this.onReview?.(), "primary");
  private readonly dismiss = button("", () => this.handlers.onDismiss());
  private readonly notice = element(
    "div",
    { class: "notice", role: "status", "aria-atomic": "false", "aria-labelledby": "heading" },
    this.heading,
    this.items,
    element("div", { class: "buttons" }, this.review, this.dismiss),
  );
  private host: HTMLElement | undefined;
  private onReview: Content["onReview"];
  private timer: ReturnType<typeof setInterval> | undefined;
  private focusedBefore: EventTarget | null = null;

  constructor(private readonly handlers: { onSeen(): void; onDismiss(): void }) {
    this.notice.addEventListener("keydown", (event) => {
      if (event.key === "Escape") handlers.onDismiss();
    });
    this.notice.addEventListener("focusin", ({ relatedTarget }) => {
      if (relatedTarget instanceof Node && relatedTarget.getRootNode() === document) {
        this.focusedBefore = relatedTarget;
      }
    });
  }

  show(options: DialogOptions, { heading, items, issues, onReview }: Content): void {
    const strings = stringsOf(options);
    const [summary, text] = this.details.children;
    setText(this.heading, heading);
    setText(this.review, strings.review);
    setText(this.dismiss, strings.dismiss);
    setText(summary, strings.details);
    setText(text, shorten(issues.map(technicalLine).join("\n"), DETAILS_LENGTH));
    this.details.hidden = !issues.length;
    this.review.hidden = !onReview;
    this.onReview = onReview;
    this.showItems(items.map((item) => listItem(item, strings)));
    if (!this.host?.isConnected) this.host = mount("portside-notice", this.notice, options);
    this.waitUntilSeen();
  }

  remove(): void {
    clearInterval(this.timer);
    if (this.notice.matches(":focus-within")) (this.focusedBefore as HTMLElement | null)?.focus();
    this.host?.remove();
  }

  /** Unchanged items stay in place, so that a screen reader announces only the new ones. */
  private showItems(wanted: HTMLLIElement[]): void {
    for (const old of [...this.list.children]) {
      if (!wanted.some((node) => node.isEqualNode(old))) old.remove();
    }
    wanted.forEach((node, index) => {
      const present = this.list.children[index] ?? null;
      if (!node.isEqualNode(present)) this.list.insertBefore(node, present);
    });
    while (this.list.children.length > wanted.length) this.list.lastElementChild?.remove();
  }

  private waitUntilSeen(): void {
    clearInterval(this.timer);
    let looks = 0;
    this.timer = setInterval(() => {
      looks = this.inSight() ? looks + 1 : 0;
      if (looks < LOOKS) return;
      clearInterval(this.timer);
      this.handlers.onSeen();
    }, LOOK_INTERVAL);
  }

  /** Not in a background tab, not behind a modal dialog, and with no item still to scroll to. */
  private inSight(): boolean {
    const { x, y, width, height } = this.notice.getBoundingClientRect();
    const onTop = document.elementFromPoint(x + width / 2, y + height / 2) === this.host;
    const whole =
      this.list.getBoundingClientRect().bottom <= this.items.getBoundingClientRect().bottom;
    return onTop && whole && document.visibilityState === "visible";
  }
}

function listItem(item: Item, strings: Strings): HTMLLIElement {
  const count = item.count > 1 && element("span", { class: "count" }, strings.places(item.count));
  return element(
    "li",
    { class: item.severity },
    item.draft && element("p", { class: "draft" }, element("bdi", {}, item.draft)),
    element("p", {}, element("strong", {}, item.affected), " ", count),
    element("p", { class: "advice" }, [item.fallback, item.check].filter(Boolean).join(" ")),
  );
}

function technicalLine({ severity, code, component, part, path }: Issue): string {
  return [severity, code, component, part, path].filter(Boolean).join(" ");
}

function setText(node: Element | undefined, text: string): void {
  if (node && node.textContent !== text) fill(node, text);
}
