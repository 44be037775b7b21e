// Small drawings of made-up data. Nothing here concerns Portside.

import { html, svg } from "./dom.js";

const HEIGHT = 100;
const RAIN = [4, 9, 22, 38, 31, 14, 7, 3, 6, 2];

function chart(label, showGrid, shapes) {
  const grid = (showGrid ? [25, 50, 75] : []).map((y) =>
    svg("line", { class: "grid", x1: 0, x2: 100, y1: y, y2: y }),
  );
  const box = { viewBox: `0 0 100 ${HEIGHT}`, preserveAspectRatio: "none" };
  return svg("svg", { ...box, role: "img", "aria-label": label }, ...grid, ...shapes);
}

function bars(values, horizontal) {
  const step = 100 / values.length;
  return values.map((value, index) => {
    const [offset, thickness] = [step * (index + 0.12), step * 0.76];
    const length = (value / Math.max(...values)) * 92;
    return horizontal
      ? svg("rect", { x: 0, y: offset, width: length, height: thickness })
      : svg("rect", { x: offset, y: HEIGHT - length, width: thickness, height: length });
  });
}

function legend(ensembles) {
  const entries = ensembles.map(({ color, caseName }) => {
    const dot = svg(
      "svg",
      { viewBox: "0 0 2 2" },
      svg("circle", { cx: 1, cy: 1, r: 1, fill: color }),
    );
    return html("span", {}, dot, caseName || "Unnamed case");
  });
  return html("p", { className: "legend" }, ...entries);
}

export function hydrograph({ station, groupBy, plot }, { days, verticalScale }, ensembles) {
  const lines = ensembles.flatMap(({ color }, index) =>
    (groupBy === "member" ? [0.7, 0.85, 1, 1.12] : [1]).map((member) => {
      const points = Array.from({ length: 101 }, (_, x) => {
        const day = (x * days) / 100;
        const flood = (42 + 24 * index) * Math.exp(-((day - 5 - 2 * index) ** 2) / 7);
        const flow = 14 + 3 * Math.sin(day * 1.3 + index) + flood * member;
        return `${x},${(HEIGHT - flow * verticalScale).toFixed(1)}`;
      });
      return svg("polyline", { points: points.join(" "), stroke: color });
    }),
  );
  const drawing = chart(`Flow at ${station}`, plot.showGrid, lines);
  return plot.showLegend ? [drawing, legend(ensembles)] : [drawing];
}

export function rainfall({ orientation }) {
  return [chart("Daily rainfall", true, bars(RAIN, orientation === "horizontal"))];
}

export function peaks({ bins, plot }, ensembles) {
  const counts = Array.from({ length: bins }, (_, bin) =>
    Math.ceil(18 * Math.exp(-(((bin + 0.5) / bins - 0.42) ** 2) * 12)),
  );
  return [
    chart("Members by peak flow", plot.showGrid, bars(counts)),
    html("p", { className: "labels" }, ...counts.map((count) => html("span", {}, count))),
    ...(plot.showLegend ? [legend(ensembles)] : []),
  ];
}
