import { byId, html } from "./dom.js";

/** Show two stored texts side by side, and mark the lines that only one of them has. */
export function showStoredText(before, after) {
  const [left, right] = [before, after].map(lines);
  fill(byId("before"), left, after ? right : left);
  fill(byId("after"), right, left);
  byId("verdict").textContent = verdict(before, after);
}

function verdict(before, after) {
  if (after === undefined) return "";
  if (after === null) return "removed";
  return after === before ? "unchanged" : "written back";
}

function lines(text) {
  if (!text) return [];
  try {
    return JSON.stringify(JSON.parse(text), null, 2).split("\n");
  } catch {
    return [text];
  }
}

function fill(pre, own, other) {
  const bare = (line) => line.trim().replace(/,$/, "");
  const shared = new Set(other.map(bare));
  pre.replaceChildren(
    ...own.map((line) => html(shared.has(bare(line)) ? "span" : "mark", {}, line)),
  );
}
