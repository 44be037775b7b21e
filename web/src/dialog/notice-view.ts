import type { Eventually, Issue } from "../types.js";
import { button, element, fill, foldedDetails, mount } from "./dom.js";
import { type DialogOptions, shorten, stringsOf } from "./options.js";
import type { Strings } from "./strings.js";
import type { IssueSummary } from "./words.js";

export interface Action {
  label: string;
  /** It may give words for what came of it. */
  run(): Eventually<unknown>;
}

export interface Item extends Omit<IssueSummary, "code" | "issues" | "count"> {
  count?: number;
  actions?: Action[];
}

interface ShownItem extends Item {
  /** This tells apart the equal items of two drafts, whose buttons do different things. */
  topic: number;
  /** The draft's title, if the notice is about several. */
  draft?: string;
}

interface Content {
  heading: string;
  items: ShownItem[];
  issues: Issue[];
  /** The button that leads to a dialog. */
  link: Action | undefined;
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
  private readonly link = button("", () => this.onLink?.());
  private readonly dismiss = button("", () => this.handlers.onDismiss());
  private readonly notice = element(
    "div",
    { class: "notice", role: "status", "aria-atomic": "false", "aria-labelledby": "heading" },
    this.heading,
    this.items,
    element("div", { class: "buttons" }, this.link, this.dismiss),
  );
  private host: HTMLElement | undefined;
  private onLink: Action["run"] | undefined;
  /** The items on the notice, by all that they say. */
  private shown = new Map<string, HTMLLIElement>();
  private readonly removed = new AbortController();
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
    // The browser scrolls to the focused control after this event, so its place is known only later.
    const onFocus = () => requestAnimationFrame(() => this.uncoverFocus());
    document.addEventListener("focusin", onFocus, { signal: this.removed.signal });
  }

  show(options: DialogOptions, { heading, items, issues, link }: Content): void {
    const strings = stringsOf(options);
    const [summary, text] = this.details.children;
    setText(this.heading, heading);
    setText(this.link, link?.label ?? "");
    setText(this.dismiss, strings.dismiss);
    setText(summary, strings.details);
    setText(text, shorten(issues.map(technicalLine).join("\n"), DETAILS_LENGTH));
    this.details.hidden = !issues.length;
    const hadFocus = this.notice.matches(":focus-within");
    this.link.hidden = !link;
    this.link.classList.toggle("primary", link?.label === strings.review);
    this.onLink = link?.run;
    this.showItems(items, strings);
    if (hadFocus && !this.notice.matches(":focus-within")) this.dismiss.focus();
    if (!this.host?.isConnected) this.host = mount("portside-notice", this.notice, options);
    this.uncoverFocus();
    this.waitUntilSeen();
  }

  remove(): void {
    this.removed.abort();
    clearInterval(this.timer);
    if (this.notice.matches(":focus-within")) (this.focusedBefore as HTMLElement | null)?.focus();
    this.host?.remove();
  }

  /** Unchanged items stay in place, so that a screen reader announces only the new ones. */
  private showItems(items: ShownItem[], strings: Strings): void {
    const wanted = new Map<string, HTMLLIElement>();
    for (const item of items) {
      const node = listItem(item, strings);
      const words = `${item.topic} ${item.severity} ${node.textContent}`;
      wanted.set(words, this.shown.get(words) ?? node);
    }
    for (const [words, node] of this.shown) if (!wanted.has(words)) node.remove();
    for (const [index, node] of [...wanted.values()].entries()) {
      const present = this.list.children[index] ?? null;
      if (node === present) continue;
      this.list.insertBefore(node, present);
      if (!index) this.items.scrollTop = 0;
    }
    this.shown = wanted;
  }

  /** Move to the other edge of the screen, if the notice hides less of the focused control there. */
  private uncoverFocus(): void {
    let focused = document.activeElement;
    if (focused === this.host || focused === document.body) return;
    while (focused?.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;
    // A modal dialog is above the notice.
    if (!focused || focused.closest("dialog")) return;
    const control = focused.getBoundingClientRect();
    const hiddenHeight = (): number => {
      const { top, bottom, left, right } = this.notice.getBoundingClientRect();
      if (left >= control.right || right <= control.left) return 0;
      return Math.min(bottom, control.bottom) - Math.max(top, control.top);
    };
    const here = hiddenHeight();
    if (here <= 0) return;
    this.notice.classList.toggle("at-top");
    if (hiddenHeight() >= here) this.notice.classList.toggle("at-top");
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

  /** The notice is out of sight in a background tab, behind a dialog, or with items to scroll to. */
  private inSight(): boolean {
    const { x, y, width, height } = this.notice.getBoundingClientRect();
    const onTop = document.elementFromPoint(x + width / 2, y + height / 2) === this.host;
    const whole =
      this.list.getBoundingClientRect().bottom <= this.items.getBoundingClientRect().bottom;
    return onTop && whole && document.visibilityState === "visible";
  }
}

function listItem(item: ShownItem, strings: Strings): HTMLLIElement {
  const { count: places = 1, actions = [] } = item;
  const count = places > 1 && element("span", { class: "count" }, strings.places(places));
  const result = element("p", { class: "result" });
  const buttons = actions.map((action) => actionButton(action, result, strings));
  return element(
    "li",
    { class: item.severity },
    item.draft && element("p", { class: "draft" }, element("bdi", {}, item.draft)),
    element("p", {}, element("strong", {}, item.affected), " ", count),
    element("p", { class: "advice" }, [item.fallback, item.check].filter(Boolean).join(" ")),
    buttons.length > 0 && element("div", { class: "buttons" }, ...buttons),
    buttons.length > 0 && result,
  );
}

function actionButton({ label, run }: Action, result: Element, strings: Strings) {
  const node = button(label, async () => {
    if (node.getAttribute("aria-disabled") === "true") return;
    node.setAttribute("aria-disabled", "true");
    fill(result, strings.working);
    try {
      const words = await run();
      fill(result, typeof words === "string" && words);
    } catch (error) {
      console.error(error);
      fill(result, strings.actionFailed);
    }
    node.removeAttribute("aria-disabled");
    result.scrollIntoView({ block: "nearest" });
  });
  node.classList.toggle("primary", label === strings.retry);
  return node;
}

function technicalLine({ severity, code, component, part, path }: Issue): string {
  return [severity, code, component, part, path].filter(Boolean).join(" ");
}

function setText(node: Element | undefined, text: string): void {
  if (node && node.textContent !== text) fill(node, text);
}
