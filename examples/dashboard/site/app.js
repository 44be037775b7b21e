// Connects the page's buttons, its address and other tabs to what they do.

import { byId, confirmDeletion, html } from "./dom.js";
import { nameOf } from "./draft-list.js";
import { drafts, PREFIX } from "./drafts.js";
import { action, keyInAddress, refresh, say, select, visit } from "./page.js";
import { onProgress } from "./porters/index.js";
import { plant, samples } from "./samples.js";
import { checkAll, follow, open, reviewCopies } from "./session.js";

async function plantSample(sample) {
  const key = PREFIX + sample.kind;
  const { signal } = await select(key, "Planting…");
  if (key in localStorage)
    return say("It is planted already. Open it, or delete it to start afresh.");
  await plant(sample, key);
  if (signal.aborted) await refresh();
  else await select(key, `Planted in localStorage as ${key}.`);
}

async function deleteDraft() {
  const { key } = visit;
  if (!(await confirmDeletion(`Delete “${await nameOf(key)}”?`))) return;
  await drafts.discard(key);
  await select("", "The draft is deleted.");
}

async function clearAll() {
  if (!(await confirmDeletion("Delete all drafts?"))) return;
  await drafts.clear();
  await select("", "All drafts are gone. Plant one, then open it.");
}

function followAddress() {
  const key = keyInAddress();
  return key ? open(key) : select("", "Plant a draft, or open a stored one.");
}

function onClick(element, work) {
  element.onclick = action(async ({ target, detail }) => {
    // The second click of a double click may land on a button that has moved there since.
    if (detail < 2) await work(target);
  });
}

for (const sample of samples) {
  const label = [html("strong", {}, sample.name), " ", html("span", {}, sample.hint)];
  const tile = html("button", { type: "button", value: sample.kind }, ...label);
  onClick(tile, () => plantSample(sample));
  byId("samples").append(tile);
}
onClick(byId("open"), () => open(visit.key));
onClick(byId("delete"), deleteDraft);
onClick(byId("check-all"), checkAll);
onClick(byId("clear"), clearAll);
onClick(byId("drafts"), async ({ name, value }) => {
  if (name === "Open") await open(value);
  if (name === "Copies") await reviewCopies(value);
});
window.onpopstate = action(followAddress);
drafts.subscribe(action(follow));
document.onvisibilitychange = action(follow);
onProgress(({ loaded, total }) => {
  Object.assign(byId("progress"), { max: total, value: loaded, hidden: loaded >= total });
});
action(followAddress)();
