import { byId, html } from "./dom.js";
import { moduleTile } from "./modules.js";
import { showIssues, showRecovery } from "./porters/dialog.js";
import { createStore, currentVersion, onProgress } from "./porters/index.js";
import { samples } from "./samples.js";
import { showStoredText } from "./stored-text.js";
import { words } from "./words.js";

const PREFIX = "riverwatch-session-";
const drafts = createStore({ domain: "session", keys: /^riverwatch-session-/, at: "/content" });

/** The draft on the page: its key, its text before it was opened, and how to close its notice. */
let current = {};

async function open(key) {
  select(key, await drafts.export(key));
  say("Opening…");
  const draft = await drafts.open(key);
  if (draft.status === "ready" || draft.status === "missing") {
    await show(draft);
  } else {
    say(`Not opened: ${draft.status}. Nothing was written.`);
    await compare();
    const [outcome] = await showRecovery(drafts, [draft], words);
    if (outcome.draft) await show(outcome.draft);
    if (outcome.choice === "discarded") say("Discarded.");
  }
  await compare();
}

async function show(draft) {
  current.key = draft.key;
  current.closeNotice = showIssues(draft, { ...words, onOpen: ({ key }) => act(open, key) });
  if (draft.status === "missing") return say("There is no such draft. Plant it again.");

  const save = () =>
    draft
      .save(draft.document)
      .then(() => say("Saved."))
      .catch((error) => say(`Not saved: ${error.message}`))
      .then(compare);
  const modules = draft.document.dashboards[0]?.modules ?? [];
  const tiles = await Promise.all(modules.map((_, index) => moduleTile(draft, index, save)));
  byId("title").textContent = draft.wrapper.metadata?.title ?? draft.key;
  byId("dashboard").replaceChildren(...tiles);
  const [from, to] = [draft.fromVersion, currentVersion("session")];
  say(from < to ? `Ported from version ${from} to ${to}.` : "Already current.");
}

/** Write the text as an old release would have, behind Portside's back. */
async function plant({ kind, text }) {
  const key = PREFIX + kind;
  await drafts.discard(key);
  localStorage.setItem(key, text);
  select(key, text);
  say(`Planted in localStorage as ${key}.`);
}

async function checkAll() {
  select();
  say("Checking…");
  const all = await Promise.all((await drafts.list()).map(({ key }) => drafts.open(key)));
  const ready = all.filter(({ status }) => status === "ready");
  say(`${ready.length} of ${all.length} planted drafts can be opened.`);
  await showRecovery(drafts, all, words);
}

async function clearAll() {
  await drafts.clear();
  select();
  say("All drafts are gone. Plant one, then open it.");
}

function select(key, before) {
  current.closeNotice?.();
  current = { key, before };
  // A reload comes back to this draft.
  history.replaceState(null, "", key ? `#${key}` : location.pathname);
  for (const button of byId("samples").children) {
    button.ariaCurrent = String(PREFIX + button.value === key);
  }
  const sample = samples.find(({ kind }) => PREFIX + kind === key);
  byId("title").textContent = sample ? `Draft: ${sample.name.toLowerCase()}` : "No draft open";
  byId("open").hidden = !key;
  byId("dashboard").replaceChildren();
  showStoredText(before);
}

async function compare() {
  if (current.key) showStoredText(current.before, await drafts.export(current.key));
}

function say(message) {
  byId("status").textContent = message;
  byId("progress").hidden = true;
}

let lastAction = Promise.resolve();

/** One action at a time, so that a slow open cannot paint over a later click. */
function act(action, ...args) {
  lastAction = lastAction
    .then(() => action(...args))
    .catch((error) => say(`That failed: ${error.message}`));
}

for (const sample of samples) {
  const properties = { type: "button", value: sample.kind, onclick: () => act(plant, sample) };
  const label = [html("strong", {}, sample.name), " ", html("span", {}, sample.hint)];
  byId("samples").append(html("button", properties, ...label));
}
byId("open").onclick = () => act(() => open(current.key));
byId("check-all").onclick = () => act(checkAll);
byId("clear").onclick = () => act(clearAll);
onProgress(({ loaded, total }) => {
  Object.assign(byId("progress"), { max: total, value: loaded, hidden: loaded >= total });
});
if (location.hash.startsWith(`#${PREFIX}`)) act(open, location.hash.slice(1));
