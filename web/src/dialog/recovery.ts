import type { Draft, FailureStatus, Store } from "../types.js";
import type { Card } from "./card.js";
import { button, element, mount } from "./dom.js";
import { isFailed, Offers, openConflicts } from "./offers.js";
import { type RecoveryOptions, stringsOf } from "./options.js";
import type { Outcome, RecoveryOutcome } from "./outcomes.js";

let lastDialog: Promise<unknown> = Promise.resolve();

/**
 * Offer failed drafts, and any draft's conflict copies, in one modal dialog. Resolves with an
 * outcome for each draft, in order. A second call waits for the first dialog to close.
 */
export function showRecovery<T, D>(
  store: Store<T, D>,
  drafts: readonly Draft<T, D>[],
  options: RecoveryOptions = {},
): Promise<RecoveryOutcome<T, D>[]> {
  const result = lastDialog.then(() => recover(store, drafts, options));
  lastDialog = result.catch(() => {});
  return result;
}

async function recover<T, D>(
  store: Store<T, D>,
  drafts: readonly Draft<T, D>[],
  options: RecoveryOptions,
): Promise<RecoveryOutcome<T, D>[]> {
  const all: Offers<T, D>[] = [];
  const finished = new AbortController();
  const offer = (outcome: Outcome<T, D>): Offers<T, D> => {
    const offers = new Offers(store, outcome, options, (status) => {
      if (!finished.signal.aborted) spread(outcome, status, all);
      if (outcome.choice === "reload" || all.every(({ card }) => card.settled)) finished.abort();
    });
    all.push(offers);
    return offers;
  };

  const outcomes: RecoveryOutcome<T, D>[] = [];
  for (const draft of drafts) {
    const undecided = { key: draft.key, choice: "kept", downloaded: false } as const;
    const copies = openConflicts(draft);
    const outcome = { ...undecided, conflicts: copies.map((copy) => ({ ...undecided, copy })) };
    if (isFailed(draft)) await offer(outcome).showFailure(draft);
    for (const conflict of outcome.conflicts) offer(conflict).showConflict(conflict.copy);
    outcomes.push(outcome);
  }

  if (all.length && !options.signal?.aborted) {
    const cards = all.map(({ card }) => card);
    await showDialog(cards, drafts.filter(isFailed).length, options, finished);
    await Promise.all(cards.map((card) => card.discarding));
  }
  if (all.some(({ outcome }) => outcome.choice === "reload")) {
    // Later, so that the app hears the outcome first.
    setTimeout(options.reload ?? (() => location.reload()));
  }
  // Copied, because a Retry that the user did not wait for may still finish.
  return outcomes.map((outcome) => ({
    ...outcome,
    conflicts: outcome.conflicts.map((conflict) => ({ ...conflict })),
  }));
}

/** Apply what one choice means for the other cards. */
function spread<T, D>(
  chosen: Outcome<T, D>,
  status: FailureStatus | undefined,
  all: Offers<T, D>[],
): void {
  for (const other of all) {
    if (chosen.choice === "reopened" && status?.endsWith("-unavailable")) other.retryIf(status);
    const itsCopy = !("copy" in chosen) && other.outcome.key === chosen.key;
    if (chosen.choice === "discarded" && itsCopy) other.markDiscarded();
  }
}

function showDialog(
  cards: Card[],
  failedCount: number,
  options: RecoveryOptions,
  finished: AbortController,
): Promise<void> {
  const strings = stringsOf(options);
  const close = (): void => finished.abort();
  // Focus starts on the heading, so that a key meant for the app presses no button.
  const heading = element(
    "h2",
    { id: "heading", tabindex: "-1", autofocus: "" },
    failedCount ? strings.failedHeading(failedCount) : strings.conflictsHeading,
  );
  const description = cards.length === 1 ? `${cards[0]?.id}-words reassurance` : "reassurance";
  const reassurance = element("p", { id: "reassurance" }, strings.reassurance);
  const dialog = element(
    "dialog",
    { "aria-labelledby": "heading", "aria-describedby": description },
    heading,
    element("div", { class: "cards" }, ...cards.map((card) => card.element)),
    element("div", { class: "footer" }, reassurance, button(strings.notNow, close)),
  );
  dialog.addEventListener("close", close);
  // The app's shortcuts are for the page behind.
  dialog.addEventListener("keydown", (event) => event.stopPropagation());
  options.signal?.addEventListener("abort", close, { signal: finished.signal });

  const host = mount("portside-recovery", dialog, options);
  // A router that replaces the body takes the dialog with it, and no event says so.
  const removal = new MutationObserver(() => host.isConnected || close());
  removal.observe(document, { childList: true, subtree: true });
  dialog.showModal();
  return new Promise((resolve) => {
    finished.signal.addEventListener("abort", () => {
      removal.disconnect();
      dialog.close();
      host.remove();
      resolve();
    });
  });
}
