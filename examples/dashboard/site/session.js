// Opening, saving and recovering a session. This is the part that an app would copy.

import { byId, fill } from "./dom.js";
import { drafts } from "./drafts.js";
import { moduleTile } from "./modules.js";
import { refresh, say, select, visit } from "./page.js";
import { showCopies, showIssues, showRecovery } from "./porters/dialog.js";
import { currentVersion } from "./porters/index.js";
import { words } from "./words.js";

/** If a dialog has opened the draft already, pass that as `opened`. */
export async function open(key, opened) {
  const { signal } = await select(key, "Opening…");
  const draft = opened ?? (await drafts.open(key));
  signal.throwIfAborted();
  await show(draft);
}

/** Take what another tab has saved. An edit that crossed it is kept, and the notice offers it. */
export async function follow() {
  const { draft } = visit;
  if (draft?.status === "ready" && (await draft.isStale())) {
    const latest = await drafts.open(draft.key);
    // An edit that no storage had room for must stay on the page.
    if (draft.failedSave && !draft.failedSave.copy?.persisted) return refresh();
    if (visit.draft === draft) await show(latest);
    return follow(); // It may have been saved again meanwhile.
  }
  await refresh();
}

async function show(draft) {
  visit.stop?.();
  visit.draft = draft;
  if ("error" in draft) return recover(draft);
  const onPartsOpen = () => showModules(draft);
  const closeNotice = showIssues(draft, { ...words, onOpen: goTo, onPartsOpen });
  const unwatch = draft.watch(follow); // A refused save may be the first news of another tab's.
  visit.stop = () => {
    closeNotice();
    unwatch();
  };
  await showModules(draft);
  await refresh();
  if (visit.draft !== draft) return;
  const [from, to] = [draft.fromVersion, currentVersion("session")];
  if (draft.status === "missing") say("There is no such draft.");
  else say(from < to ? `Ported from version ${from} to ${to}.` : "Already current.");
}

async function showModules(draft) {
  async function save() {
    // The notice says why a save failed, and offers Retry and Download.
    await draft.save(draft.document).catch(() => {});
    if (visit.draft === draft) say(draft.failedSave ? "" : "Saved.");
    await refresh();
  }
  const modules = draft.document?.dashboards[0]?.modules ?? [];
  const tiles = await Promise.all(modules.map((_, index) => moduleTile(draft, index, save)));
  if (visit.draft === draft) fill(byId("dashboard"), tiles);
}

async function recover(draft) {
  const { signal } = visit;
  fill(byId("dashboard"), []);
  say(`Not opened: ${draft.status}. Nothing was written.`);
  await refresh();
  const outcomes = await showRecovery(drafts, [draft], { ...words, signal });
  signal.throwIfAborted();
  const opened = openedIn(outcomes);
  // The copy takes this draft's place in the history, since Back would only lead to it again.
  if (opened) history.replaceState(null, "", `#${opened.key}`);
  if (outcomes[0].choice === "discarded") await select("", "The draft is deleted.");
  await goTo(opened);
}

export async function checkAll() {
  const { signal } = await select("", "Checking…");
  const all = await Promise.all((await drafts.list()).map(({ key }) => drafts.open(key)));
  const outcomes = await showRecovery(drafts, all, { ...words, signal });
  signal.throwIfAborted();
  // The user may have deleted drafts in the dialog, so those that are left are listed again.
  const left = await drafts.list();
  const opens = ({ key }) => all.some((draft) => draft.key === key && draft.status === "ready");
  const count = `${left.filter(opens).length} of ${left.length}`;
  say(left.length ? `${count} can be opened.` : "There are no drafts.");
  await goTo(openedIn(outcomes));
}

export async function reviewCopies(key) {
  const { draft } = await showCopies(drafts, key, { ...words, signal: visit.signal });
  await goTo(draft);
}

/** The draft or the copy that the user opened in the recovery dialog, if any. */
function openedIn(outcomes) {
  const choices = outcomes.flatMap((outcome) => [outcome, ...outcome.conflicts]);
  return choices.find(({ draft }) => draft)?.draft;
}

/** Go on after a dialog, with the draft that it opened if there is one. */
function goTo(draft) {
  if (!draft) return follow();
  return draft.key === visit.key ? show(draft) : open(draft.key, draft);
}
