import { byId, html } from "./dom.js";
import { drafts, PREFIX } from "./drafts.js";
import { words } from "./words.js";

const STATES = {
  current: "Up to date",
  outdated: "From an earlier release",
  "too-new": "From a later release",
  unknown: "May be damaged",
};

let shown;

/** List every stored draft, with buttons whose `value` is its key. This needs no Python. */
export async function showDraftList(selectedKey) {
  const rows = await Promise.all((await drafts.list()).map((draft) => row(draft, selectedKey)));
  // Replacing rows that have not changed would take the focus, or a click, from their buttons.
  const markup = rows.map((row) => row.outerHTML).join("");
  if (markup !== shown) byId("drafts").replaceChildren(...rows);
  shown = markup;
}

async function row({ key, state, conflicts }, selectedKey) {
  const title = await nameOf(key);
  const button = (name, ariaLabel) =>
    html("button", { type: "button", name, value: key, ariaLabel }, name);
  return html(
    "li",
    { ariaCurrent: String(key === selectedKey) },
    html("strong", {}, title),
    html("small", { className: "state" }, conflicts ? "Has edits to review" : STATES[state]),
    (await drafts.copies(key)).length ? button("Copies", `Copies of ${title}`) : "",
    button("Open", `Open ${title}`),
  );
}

/** A copy has its draft's title, so the end of its key tells it apart. */
export async function nameOf(key) {
  const listed = (await drafts.list(key)).find((draft) => draft.key === key);
  const title = titleOf(await drafts.export(key)) ?? `Untitled (${key.slice(PREFIX.length)})`;
  return listed?.copyOf ? `${title} (copy ${key.slice(-4)})` : title;
}

function titleOf(text) {
  try {
    return words.title(JSON.parse(text));
  } catch {
    return undefined; // A damaged draft need not parse.
  }
}
