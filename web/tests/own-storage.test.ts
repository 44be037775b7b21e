import { beforeEach, expect, test } from "vitest";
import { json, newProfile, openTab, outcome, ownStorage, textsOf } from "./fakes.js";

beforeEach(newProfile);

const LOSSY = json({ colour: "red" });

test("a storage that cannot list its keys still has its copies, until a discard", async () => {
  const storage = ownStorage({ keys: undefined });
  storage.texts.set("note", LOSSY);
  expect((await (await openTab()).store({ storage }).open("note")).persisted).toBe(true);
  const drafts = (await openTab()).store({ storage });
  expect(await textsOf(drafts.copies("note"))).toEqual([LOSSY]);
  await drafts.discard("note");
  expect([...storage.texts]).toEqual([]);
});

test("a storage that ignores its key never gets a note or a copy in the draft's place", async () => {
  const { texts } = ownStorage();
  const text = () => texts.get("only");
  const storage = {
    getItem: text,
    setItem: (_, next) => texts.set("only", next),
    removeItem: () => texts.delete("only"),
  };
  storage.setItem("note", LOSSY);
  const draft = await (await openTab()).store({ storage }).open("note");
  expect([draft.persisted, await outcome(draft.save({})), text()]).toEqual([false, "quota", LOSSY]);

  const drafts = (await openTab()).store({ storage: { ...storage, keepCopiesInBrowser: true } });
  expect((await drafts.open("note")).persisted).toBe(true);
  expect([text(), await textsOf(drafts.copies("note"))]).toEqual([json({ version: 2 }), [LOSSY]]);
});

test("a later visit finishes a failed clear, but spares what was written since", async () => {
  const storage = ownStorage();
  storage.texts.set("note-1", json({ version: 2 })).set("note-2", json({ version: 2 }));
  const offline = { ...storage, removeItem: () => Promise.reject(new Error("offline")) };
  expect(await outcome((await openTab()).store({ storage: offline }).clear())).toBe(
    "storage-unavailable",
  );
  storage.texts.set("note-2", json({ version: 2, from: "another device" }));
  const listed = await (await openTab()).store({ storage }).list();
  expect(listed.map(({ key }) => key)).toEqual(["note-2"]);
});

test("an edit that no storage has room for says so, and is stored when room returns", async () => {
  const storage = ownStorage();
  let isFull = true;
  const setItem = (key, text) =>
    isFull ? Promise.reject(new Error("full")) : storage.setItem(key, text);
  const drafts = (await openTab()).store({ storage: { ...storage, setItem } });
  const copy = await (await drafts.open("note")).setAside({ text: "mine" });
  expect(copy.persisted).toBe(false);
  isFull = false;
  await (await drafts.open("note-2")).save({});
  const later = (await openTab()).store({ storage });
  await expect.poll(() => textsOf(later.copies("note"))).toEqual([copy.text]);
});

test("a stored notice keeps the count of the issues that it leaves out", async () => {
  const { createNotices } = await import("../src/store/kept/notices.js");
  const notices = createNotices({ scope: "", notes: ownStorage() });
  const issues = Array.from({ length: 60 }, (_, index) => ({ code: "lost", path: `/${index}` }));
  await notices.add("note", issues);
  await notices.add("note", issues);
  const stored = await notices.read("note");
  expect([stored.length, stored.at(-1).more]).toEqual([50, 10]);
  await notices.remove("note", issues);
  expect(await notices.read("note")).toEqual([]);
});

test("a storage that is localStorage under another name keeps its copies and issues", async () => {
  const storage = {
    getItem: (key) => localStorage.getItem(key),
    setItem: (key, text) => localStorage.setItem(key, text),
    removeItem: (key) => localStorage.removeItem(key),
    keys: () => Object.keys(localStorage),
  };
  localStorage.note = LOSSY;
  localStorage['portside:1:original:["","note","print",2,1]'] = "{}";
  await (await openTab()).store({ storage }).open("note");
  for (const visit of [await openTab(), await openTab()]) {
    const drafts = visit.store({ storage });
    expect(await textsOf(drafts.copies("note"))).toEqual([LOSSY, "{}"]);
    expect((await drafts.open("note")).issues).toHaveLength(1);
  }
});

test.each([
  ["a pattern", /^note/],
  ["a function", (key) => key.startsWith("note")],
])(
  "a tab that opens during a slow clear neither cuts it short nor gets the draft: %s",
  async (_, keys) => {
    const storage = ownStorage();
    storage.texts.set("note", json({ version: 2 }));
    const slowly = () => new Promise((resolve) => setTimeout(resolve, 100)).then(storage.keys);
    const clearer = (await openTab()).store({ keys, storage: { ...storage, keys: slowly } });
    const other = (await openTab()).store({ keys, storage });
    const [, opened] = await Promise.all([clearer.clear(), other.open("note")]);
    expect([opened.status, [...storage.texts]]).toEqual(["missing", []]);
  },
);
