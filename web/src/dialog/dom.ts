import type { DialogOptions } from "./options.js";
import { styles } from "./styles.js";

export type Child = Node | string | false | null | undefined;

/** Strings become text nodes, so nothing from a draft is ever read as HTML. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return fill(node, ...children);
}

export function fill<E extends Element>(parent: E, ...children: Child[]): E {
  parent.replaceChildren(...children.filter((child): child is Node | string => Boolean(child)));
  return parent;
}

export function button(label: string, action: () => unknown, look = ""): HTMLButtonElement {
  const node = element("button", { type: "button", class: look }, label);
  node.addEventListener("click", (event) => {
    // The second half of a double click lands on whatever has replaced the first button.
    if (event.detail < 2) action();
  });
  return node;
}

export function foldedDetails(label: string, text: Child): HTMLDetailsElement {
  return element("details", {}, element("summary", {}, label), element("pre", {}, text));
}

const CHARACTERS_PER_TASK = 500_000;

/**
 * Await the result before reading each text. Large texts then leave the browser a turn to handle
 * input, while small ones are all shown at once, so that no button moves under the pointer.
 */
export function pacer(): (text: string) => Promise<void> | undefined {
  let characters = 0;
  return (text) => {
    characters += text.length;
    if (characters < CHARACTERS_PER_TASK) return;
    characters = 0;
    return new Promise((resolve) => setTimeout(resolve));
  };
}

let sheet: CSSStyleSheet | undefined;

/** A shadow root keeps the app's CSS out, and a constructed sheet needs no `style-src`. */
export function mount(name: string, content: Element, { theme }: DialogOptions): HTMLElement {
  if (!sheet) {
    sheet = new CSSStyleSheet();
    sheet.replaceSync(styles);
  }
  const host = document.createElement(name);
  if (theme) host.dataset.theme = theme;
  const root = host.attachShadow({ mode: "open" });
  root.adoptedStyleSheets = [sheet];
  root.append(content);
  (document.body ?? document.documentElement).append(host);
  return host;
}
