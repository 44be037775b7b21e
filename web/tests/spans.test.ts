import { expect, test } from "vitest";
import { fromSpans, toSpans } from "../src/storage/local/spans.js";
import { seeded } from "./fakes.js";

const items = Array.from({ length: 5000 }, (_, id) => ({
  id,
  kind: "rectangle",
  colour: "#1e1e1e",
}));
const BASES = [JSON.stringify(items), "x".repeat(200_000), "ab😀".repeat(50_000)];

test("a few edits anywhere take little room, and give the text back", () => {
  const below = seeded(1);
  for (let round = 0; round < 60; round++) {
    const base = BASES[round % BASES.length];
    let text = base;
    for (let edits = below(6); edits; edits--) {
      const at = below(text.length);
      text = text.slice(0, at) + "new ".repeat(below(100)) + text.slice(at + below(3000));
    }
    const spans = JSON.stringify(toSpans(text, base));
    expect(fromSpans(JSON.parse(spans), base) === text).toBe(true);
    expect(spans.length).toBeLessThan(6000);
  }
});

test("a text that shares nothing with its base still comes back", () => {
  for (const text of ["", "short", "y".repeat(100_000)]) {
    expect(fromSpans(toSpans(text, BASES[0]), BASES[0])).toBe(text);
  }
});
