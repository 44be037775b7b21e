// What earlier and later releases of Riverwatch would have left in localStorage.

import { drafts } from "./drafts.js";

const NOTE = "The weir gate is closed until Friday. Expect the peak a day after the storm.";

function modules({ widths = [0.667, 0.333, 0.5, 0.5], showLabels = true, rainfall = "VERTICAL" }) {
  const states = {
    Hydrograph: {
      settings: { station: "Mill Bridge", colorBy: "ensemble", plot: { showLegend: true } },
      view: { days: 14 },
    },
    Notes: { settings: { text: NOTE } },
    Rainfall: { settings: { orientation: rainfall } },
    Peaks: { settings: { bins: 7, showLabels, plot: { showLegend: false, showGrid: true } } },
  };
  return Object.entries(states).map(([name, parts], index) => ({
    id: `m${index + 1}`,
    name,
    state: Object.fromEntries(
      Object.entries(parts).map(([part, data]) => [part, JSON.stringify(data)]),
    ),
    relativeWidth: widths[index],
  }));
}

function session(title, { content = {}, storm = { caseName: "Atlantic storm" }, ...layout } = {}) {
  const ensembles = {
    regular: [
      { ident: "thaw::baseline", color: "#2f7de1", caseName: "Spring thaw" },
      { ident: "storm::wet", color: "#e0793a", ...storm },
    ],
    delta: [{ referenceIdent: "thaw::baseline", comparisonIdent: "storm::wet", color: "#8a63d2" }],
  };
  const dashboards = [{ id: "d1", name: "Overview", modules: modules(layout) }];
  const stored = { version: 1, ensembles, dashboards, ...content };
  return JSON.stringify({ metadata: { title }, content: stored });
}

export const samples = [
  {
    kind: "old",
    name: "Old",
    hint: "Upgraded, with nothing lost.",
    text: session("Spring flood outlook"),
  },
  {
    kind: "lossy",
    name: "Lossy",
    hint: "A notice says what changed.",
    text: session("Storm watch", { storm: {}, widths: [0.72, 0.28, 0.5, 0.5], showLabels: false }),
  },
  {
    kind: "broken-module",
    name: "One broken module",
    hint: "The other modules still work.",
    text: session("Weir maintenance", { rainfall: "DIAGONAL" }),
  },
  {
    kind: "salvage",
    name: "Salvage",
    hint: "Opens without a damaged piece.",
    text: session("Snowmelt forecast", { widths: [0.667, 0.333, "wide", 0.5] }),
  },
  {
    kind: "failing-porter",
    name: "Failing porter",
    hint: "A bug in a step does no harm.",
    text: session("Ice jam outlook", {
      content: { dashboards: [{ id: "d1", name: "For 2026-02-30", modules: modules({}) }] },
    }),
  },
  {
    kind: "rollback",
    name: "Rollback",
    hint: "Edited in a withdrawn release.",
    text: session("Levee inspection"),
    laterEdit: (text) => text.replace("until Friday", "until Monday"),
  },
  {
    kind: "too-old",
    name: "Too old",
    hint: "Its step has been retired.",
    text: session("First gauge survey", { content: { version: undefined } }),
  },
  {
    kind: "too-new",
    name: "Too new",
    hint: "Saved by a later release.",
    text: session("Next season's plan", { content: { version: 99 } }),
  },
  {
    kind: "corrupt",
    name: "Corrupt",
    hint: "The text is cut short.",
    text: session("Reservoir release").slice(0, 300),
  },
];

/** Write the sample as another release would have, behind Portside's back. */
export async function plant({ text, laterEdit }, key) {
  localStorage.setItem(key, text);
  if (!laterEdit) return;
  // The later release upgrades the draft, which keeps the original, and then saves an edit.
  const draft = await drafts.open(key);
  if (draft.status !== "ready") {
    await drafts.discard(key);
    throw draft.error;
  }
  const later = { ...draft.wrapper, content: { ...draft.document, version: 99 } };
  localStorage.setItem(key, laterEdit(JSON.stringify(later)));
}
