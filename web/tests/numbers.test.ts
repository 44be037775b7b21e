import { expect, test } from "vitest";
import { createNumberKeeper } from "../src/porting/numbers.js";
import { mayBeRounded } from "../src/porting/numerals.js";

const [A, B] = ["1234567890123456789", "1234567890123456790"];
const ROUNDED = "1234567890123456800";
const TWINS = `[{"id":${A},"n":"a"},{"id":${B},"n":"b"}]`;

function saved(text, edit) {
  return createNumberKeeper(text)(JSON.stringify(edit(JSON.parse(text))));
}

test.each([
  A,
  `-${A}`,
  "12345678901234567.89",
  "1e-400",
  "0.10000000000000000001",
  "9007199254740993",
])("%s is written back as it was", (numeral) => {
  const result = saved(`{"n":${numeral},"t":"old"}`, (found) => ({ ...found, t: "new" }));
  expect(result).toEqual({ text: `{"n":${numeral},"t":"new"}`, rounded: [] });
});

test("a long number is found wherever the app moves or copies it", () => {
  const { text } = saved(`{"ids":[1,${A}]}`, ({ ids }) => ({ ids: ids.reverse(), chosen: ids[0] }));
  expect(text).toBe(`{"ids":[${A},1],"chosen":${A}}`);
});

test("a number that the app changed, and digits in a string, are the app's", () => {
  const result = saved(`{"n":${A},"tiny":1e-400,"s":"x ${B}"}`, (found) => ({
    ...found,
    n: 5,
    zero: 0,
  }));
  expect(result).toEqual({ text: `{"n":5,"tiny":1e-400,"s":"x ${B}","zero":0}`, rounded: [] });
});

test("numbers that round alike keep their places when an item is edited or appended", () => {
  expect(saved(TWINS, ([a, b]) => [a, { ...b, n: "c" }]).text).toBe(TWINS.replace('"b"', '"c"'));
  expect(saved(TWINS, (items) => [...items, 1]).text).toBe(TWINS.replace("]", ",1]"));
});

test.each([
  [TWINS, (items) => items.reverse(), ["/0/id", "/1/id"]],
  [TWINS, (items) => items.slice(1), ["/0/id"]],
  [`[${A},${B}]`, (ids) => ids.slice(1), ["/0"]],
  [`[${A},${ROUNDED}]`, (ids) => [5, ...ids], ["/1", "/2"]],
])("one of %s is never taken for the other", (text, edit, rounded) => {
  const result = saved(text, edit);
  expect(result.rounded).toEqual(rounded);
  expect(result.text).not.toMatch(new RegExp(`${A}|${B}`));
});

test("a number that is cut in one save and pasted in the next keeps its value", () => {
  const keep = createNumberKeeper(`[${A}]`);
  expect([keep("[]").text, keep(`[0,${ROUNDED}]`).text]).toEqual(["[]", `[0,${A}]`]);
});

test("digits in ids are not taken for numbers, and numbers are found in any spacing", () => {
  expect(mayBeRounded(`["ab${A}","${A}","0b6f3c9e-4123-4abc","x-${A}"]`)).toBe(false);
  for (const text of [
    A,
    `[-${A}]`,
    `{"n": ${A}}`,
    `[1,\n\t-0.5E-400]`,
    `[${"1".repeat(15)}e-400]`,
  ]) {
    expect(mayBeRounded(text)).toBe(true);
  }
});

test("the shortest numerals that round are found at any offset", () => {
  for (let offset = 0; offset < 20; offset++) {
    for (const numeral of [
      "9007199254740993",
      "-9007199254740993",
      "8.000000000000001",
      "1.23456e-320",
    ]) {
      expect(mayBeRounded(`["${"x".repeat(offset)}",1.5,${numeral}]`)).toBe(true);
    }
  }
});
