import { expect, test } from "vitest";
import { toLabel, toName } from "../src/store/kept/labels.js";
import { duplicates, expired, MAX_AGE, MAX_CHARACTERS } from "../src/store/kept/retention.js";

const base = { scope: "", key: "k", size: 1, savedAt: 0, signIn: 0, reason: "upgrade", rank: 0 };
const copy = (print, more = {}) => ({ ...base, print, losses: [], ...more });
const prints = (copies) => copies.map(({ print }) => print).sort();
const hasDraft = (key) => key === "k";

test("only copies that hold nothing unique, or whose draft is gone, grow too old", () => {
  const copies = [
    copy("lossless"),
    copy("lossy", { losses: ["colour"] }),
    copy("the same loss again", { losses: ["colour"], savedAt: 1 }),
    copy("one more loss", { losses: ["colour", "legend"], savedAt: 2 }),
    copy("removed", { key: "gone", losses: ["colour"] }),
    copy("an edit", { key: "gone", reason: "conflict" }),
  ];
  expect(expired(copies, hasDraft, MAX_AGE - 1)).toEqual([]);
  expect(prints(expired(copies, hasDraft, 9 * MAX_AGE))).toEqual([
    "lossless",
    "removed",
    "the same loss again",
  ]);
});

test("the oldest spare copies make room, and unique ones take none of it", () => {
  const size = MAX_CHARACTERS * 0.4;
  const copies = [1, 2, 3].map((savedAt) => copy(`spare ${savedAt}`, { savedAt, size }));
  copies.push(copy("unique", { size: 2 * MAX_CHARACTERS, losses: ["colour"] }));
  expect(prints(expired(copies, hasDraft, 4))).toEqual(["spare 1"]);
});

test("an original stays while it is open as a separate draft", () => {
  expect(expired([copy("p")], (key) => key === "k~copy-p", MAX_AGE)).toEqual([]);
});

test("of equal copies, the one that says most and is in the safest place stays", () => {
  const [newer, lossy] = [copy("p", { savedAt: 9 }), copy("p", { losses: ["colour"] })];
  const inMemory = copy("p", { losses: ["colour"], rank: 3, savedAt: 9 });
  expect(duplicates([newer, inMemory, lossy])).toEqual([newer, inMemory]);
  expect(duplicates([lossy, copy("p", { losses: ["legend"] }), copy("q")])).toEqual([]);
});

test("a label survives as a name, and one that does not say what was lost counts as unique", () => {
  const { rank: _, ...label } = copy("p", { key: 'a "key"', losses: ["x"], result: "r" });
  expect(toLabel(toName(label))).toEqual(label);
  const released = toLabel('portside:1:original:["","k","p",1,0]');
  expect(expired([released], hasDraft, MAX_AGE)).toEqual([]);
});
