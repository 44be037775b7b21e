import { hydrograph, peaks, rainfall } from "./charts.js";
import { html } from "./dom.js";
import { serialize } from "./porters/index.js";

const plot = { showLegend: true, showGrid: true };

/** For each module: the default of each part, its one setting with its choices, and its drawing. */
const MODULES = {
  Hydrograph: {
    defaults: {
      settings: { station: "Mill Bridge", groupBy: "ensemble", plot },
      view: { days: 14, verticalScale: 1 },
    },
    control: ["Group by", "groupBy", ["ensemble", "member"]],
    draw: ({ settings, view }, ensembles) => hydrograph(settings, view, ensembles),
  },
  Rainfall: {
    defaults: { settings: { orientation: "vertical" } },
    control: ["Bars", "orientation", ["vertical", "horizontal"]],
    draw: ({ settings }) => rainfall(settings),
  },
  Peaks: {
    defaults: { settings: { bins: 7, plot } },
    control: ["Bins", "bins", [5, 7, 9, 11]],
    draw: ({ settings }, ensembles) => peaks(settings, ensembles),
  },
  Notes: {
    defaults: { settings: { text: "" } },
    draw: ({ settings }, _, edit) => {
      const oninput = (event) => edit({ text: event.target.value });
      return [html("textarea", { ariaLabel: "Notes", value: settings.text, oninput })];
    },
  },
};

/** A tile for a module of the first dashboard. It calls `save` after an edit. */
export async function moduleTile(draft, index, save) {
  const module = draft.document.dashboards[0].modules[index];
  const heading = html("div", { className: "bar" }, html("h3", {}, module.name));
  const body = html("div", { className: "drawing" });
  const tile = html("article", { className: "module", ariaLabel: module.name }, heading, body);
  tile.style.setProperty("--columns", module.columns);
  if (!Object.hasOwn(MODULES, module.name)) {
    body.append("This release has no such module. Its settings are kept.");
    return tile;
  }

  const { defaults, control, draw } = MODULES[module.name];
  const domain = (name) => `modules.${module.name.toLowerCase()}.${name}`;
  const data = structuredClone(defaults);
  const problems = {};
  for (const name of Object.keys(defaults)) {
    const part = await draft.part(domain(name), `/dashboards/0/modules/${index}/state/${name}`);
    if (part.status === "ready") {
      data[name] = part.document;
    } else if (part.status === "runtime-unavailable") {
      // The part is not broken, so nothing may be edited in its place. The notice offers Retry.
      body.append(html("p", {}, "Not loaded yet. Its settings are safe."));
      return tile;
    } else if (part.status !== "missing") {
      // Portside keeps the part's old text before a save can replace it.
      const text = `Its ${name} could not be read, so it shows the defaults. A copy is kept.`;
      problems[name] = html("p", { className: "problem", title: part.error.message }, text);
    }
  }
  heading.after(...Object.values(problems));

  const edit = (change) => {
    problems.settings?.remove();
    Object.assign(data.settings, change);
    module.state = { ...module.state, settings: serialize(domain("settings"), data.settings) };
    save();
  };
  const ensembles = draft.document.ensembles.filter(({ kind }) => kind === "regular");
  const redraw = () => body.replaceChildren(...draw(data, ensembles, edit));
  if (control) {
    const [label, field, choices] = control;
    const select = html("select", {}, ...choices.map((choice) => html("option", {}, choice)));
    select.value = data.settings[field];
    select.onchange = () => {
      edit({ [field]: choices[select.selectedIndex] });
      redraw();
    };
    heading.append(html("label", {}, label, select));
  }
  redraw();
  // The id lets the control keep the focus when another tab's save replaces this tile.
  tile.querySelector("select, textarea").id = `control-${index}`;
  return tile;
}
