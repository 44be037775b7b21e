// The frame that the recovery dialog and the list of copies share.
import { button, element, mount } from "./dom.js";
import type { ModalOptions } from "./options.js";

interface Frame {
  /** The tag of the shadow host. */
  host: string;
  heading: string;
  body: HTMLElement;
  /** What the footer promises about the user's work. */
  reassurance: string;
  closeLabel: string;
  /** The id of what a screen reader should read after the heading. */
  describedBy?: string;
}

let lastDialog: Promise<unknown> = Promise.resolve();

/** Run `show` once the dialogs that were asked for earlier have closed. */
export function afterOtherDialogs<R>(show: () => Promise<R>): Promise<R> {
  const result = lastDialog.then(show);
  lastDialog = result.catch(() => {});
  return result;
}

/** One showing of a dialog, from before it appears until it has closed. */
export class Modal {
  private readonly closer = new AbortController();
  /** This is aborted when the dialog closes. */
  readonly signal = this.closer.signal;
  private shownAt = 0;

  constructor(private readonly options: ModalOptions) {
    if (options.signal?.aborted) this.close();
    options.signal?.addEventListener("abort", () => this.close(), { signal: this.signal });
  }

  close(): void {
    this.closer.abort();
  }

  /** How long the dialog has been open, in milliseconds. */
  elapsed(): number {
    return performance.now() - this.shownAt;
  }

  /** This resolves when the dialog closes, with whether the user left by Escape or its last button. */
  async show(frame: Frame): Promise<boolean> {
    const { host: tag, heading, body, closeLabel, describedBy = "" } = frame;
    if (this.signal.aborted) return false;
    let wasLeft = false;
    const leave = (): void => {
      wasLeft = true;
      this.close();
    };
    const reassurance = element("p", { id: "reassurance" }, frame.reassurance);
    const dialog = element(
      "dialog",
      { "aria-labelledby": "heading", "aria-describedby": `${describedBy} reassurance`.trim() },
      // Focus starts on the heading, so that a key meant for the app presses no button.
      element("h2", { id: "heading", tabindex: "-1", autofocus: "" }, heading),
      body,
      element("div", { class: "footer" }, reassurance, button(closeLabel, leave)),
    );
    dialog.addEventListener("close", leave, { signal: this.signal });
    // The app's shortcuts are for the page behind.
    dialog.addEventListener("keydown", (event) => event.stopPropagation());

    const host = mount(tag, dialog, this.options);
    // A router that replaces the body takes the dialog with it, and no event says so.
    const removal = new MutationObserver(() => host.isConnected || this.close());
    removal.observe(document, { childList: true, subtree: true });
    dialog.showModal();
    this.shownAt = performance.now();
    return new Promise((resolve) => {
      this.signal.addEventListener("abort", () => {
        removal.disconnect();
        dialog.close();
        host.remove();
        resolve(wasLeft);
      });
    });
  }
}
