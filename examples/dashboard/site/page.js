// What surrounds the dashboard: the address, the heading, the status line and the stored texts.

import { byId } from "./dom.js";
import { nameOf, showDraftList } from "./draft-list.js";
import { drafts, PREFIX } from "./drafts.js";
import { showStoredText } from "./stored-text.js";

let leaving = new AbortController();

/**
 * The selected `key`, and its stored text `before` it was opened. Opening adds the `draft`, and a
 * function to `stop` its notice.
 */
export let visit = { key: "", signal: leaving.signal };

/**
 * Put a key in the address and on the page, without opening its draft. This aborts the last
 * visit's signal, which closes its dialogs, and stops a slow open from painting over this one.
 */
export async function select(key, status) {
  leaving.abort();
  visit.stop?.();
  leaving = new AbortController();
  const started = { key, signal: leaving.signal, before: null };
  visit = started;
  // This also scrolls to the outcome of a click, which on a phone would be out of sight.
  if (navigator.userActivation.isActive) byId("title").focus();
  if (keyInAddress() !== key) history.pushState(null, "", `#${key}`);
  byId("dashboard").replaceChildren();
  say(status);
  if (key) started.before = await drafts.export(key).catch(() => null);
  await refresh();
  started.signal.throwIfAborted();
  return started;
}

export function keyInAddress() {
  return location.hash.startsWith(`#${PREFIX}`) ? location.hash.slice(1) : "";
}

let lastRefresh = Promise.resolve();
let isRefreshWaiting = false;

/** Show what storage holds now. Refreshes take turns, so that a slow one cannot undo a later one. */
export function refresh() {
  if (!isRefreshWaiting) lastRefresh = lastRefresh.then(action(showStorage));
  isRefreshWaiting = true;
  return lastRefresh;
}

async function showStorage() {
  isRefreshWaiting = false;
  const { key, before, draft, signal } = visit;
  const text = key ? await drafts.export(key) : null;
  const title = text === null ? "No draft open" : await nameOf(key);
  if (signal.aborted) return;
  byId("title").textContent = title;
  byId("delete").hidden = text === null;
  byId("open").hidden = text === null || draft?.status === "ready";
  showStoredText(before, draft && text);
  await showDraftList(key);
}

export function say(status) {
  byId("status").textContent = status;
  byId("progress").hidden = true;
}

/** Wrap some work so that the status line says if it fails. */
export function action(work) {
  return (event) =>
    work(event).catch((error) => {
      if (error.name !== "AbortError") say(`That failed: ${error.message}`);
    });
}
