import { beforeEach, expect, test, vi } from "vitest";
import {
  closeTabs,
  domain,
  json,
  jumpClock,
  LOSSY,
  newProfile,
  noteOf,
  openTab,
  outcome,
  ownStorage,
  sleep,
  textsOf,
} from "./fakes.js";

beforeEach(newProfile);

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

  const drafts = (await openTab()).store({
    storage: { ...storage, name: "one text", keepCopiesInBrowser: true },
  });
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

test("a store with another unnamed storage does not finish a failed clear", async () => {
  const [notes, other] = [ownStorage(), ownStorage()];
  notes.texts.set("note", noteOf("secret"));
  const offline = { ...notes, removeItem: () => Promise.reject(new Error("offline")) };
  await outcome((await openTab()).store({ storage: offline }).clear());
  const tab = await openTab();
  tab.store({ storage: other, keys: /^prefs/ });
  expect((await tab.store({ storage: notes }).open("note")).status).toBe("missing");
});

test("a clear on one device spares the copies that another device makes later", async () => {
  const storage = ownStorage();
  await (await openTab()).store({ storage }).clear();
  const laptop = localStorage;
  newProfile();
  jumpClock(1);
  storage.texts.set("note", LOSSY);
  const phone = (await openTab()).store({ storage });
  await (await phone.open("note")).setAside({ text: "edit" });
  expect(await phone.copies("note")).toHaveLength(2);
  await sleep(300);
  vi.stubGlobal("localStorage", laptop);
  await (await openTab()).store({ storage }).open("note");
  expect([...storage.texts.keys()].filter((key) => key.includes("original"))).toHaveLength(2);
});

test("a storage whose keys() has only the drafts still has its copies, until a clear", async () => {
  const all = ownStorage();
  const storage = {
    ...all,
    keys: async () => (await all.keys()).filter((key) => key.startsWith("note")),
  };
  all.texts.set("note", LOSSY);
  const drafts = (await openTab()).store({ storage });
  const draft = await drafts.open("note");
  all.texts.set("note", noteOf("other"));
  await outcome(draft.save({ text: "mine" }));
  const copies = await textsOf(drafts.copies("note"));
  await drafts.clear();
  expect([copies.length, [...all.texts.values()]]).toEqual([2, []]);
});

test("a storage that takes only JSON still offers a conflict copy on the next visit", async () => {
  const all = ownStorage();
  const storage = {
    ...all,
    setItem: async (key, text) => all.setItem(key, json(JSON.parse(text))),
  };
  const draft = await (await openTab()).store({ storage }).open("note");
  all.texts.set("note", noteOf("other"));
  await outcome(draft.save({ text: "mine" }));
  closeTabs();
  expect((await (await openTab()).store({ storage }).open("note")).conflicts).toHaveLength(1);
});

test("a copy that had no room stays deleted after clear, even if localStorage is emptied", async () => {
  const all = ownStorage();
  let down = true;
  const storage = {
    ...all,
    setItem: (key, text) => (down ? Promise.reject(new Error("offline")) : all.setItem(key, text)),
  };
  const b = (await openTab()).store({ storage });
  const draft = await b.open("note");
  await outcome(draft.save({ text: "secret" }));
  await sleep(300);
  await (await openTab()).store({ storage }).clear();
  expect(draft.isDeleted()).toBe(true); // The tab has heard of it.
  for (const key of Object.keys(localStorage)) localStorage.removeItem(key);
  down = false;
  expect(await textsOf((await b.open("note")).conflicts)).toEqual([]);
});

test("a draft that cannot be read blocks neither clear nor discard", async () => {
  const all = ownStorage();
  all.texts.set("note-1", noteOf("secret")).set("note-2", "junk");
  const storage = {
    ...all,
    getItem: async (key) => {
      if (all.texts.get(key) === "junk") throw new Error("cannot decrypt");
      return all.getItem(key);
    },
  };
  const drafts = (await openTab()).store({ storage });
  const results = [await outcome(drafts.clear()), await outcome(drafts.discard("note-2"))];
  expect([results, (await (await openTab()).store({ storage }).open("note-1")).status]).toEqual([
    ["saved", "saved"],
    "missing",
  ]);
});

test("discarding a missing draft does not depend on what swap says of it", async () => {
  const all = ownStorage();
  let calls = 0;
  const swap = async (key, expected, next) => {
    if (++calls > 2000) throw new Error("endless");
    if ((all.texts.get(key) ?? null) !== expected) return false;
    return next === null ? all.texts.delete(key) : !!all.texts.set(key, next);
  };
  await outcome((await openTab()).store({ storage: { ...all, swap } }).discard("note"));
  expect(calls).toBeLessThan(10);
});

test("a storage that does not answer holds up no other storage", async () => {
  const storage = ownStorage();
  const tab = await openTab();
  const hung = tab.store({
    storage: { ...storage, getItem: () => new Promise(() => {}) },
    keys: /^note/,
  });
  hung.open("note-9");
  await sleep(10);
  expect(await outcome(tab.drafts.clear())).toBe("saved");
});

test("the first save to an empty storage that ignores its key is what stays there", async () => {
  const { texts } = ownStorage();
  const storage = {
    getItem: () => texts.get("only"),
    setItem: (_, text) => texts.set("only", text),
    removeItem: () => texts.delete("only"),
  };
  const tab = await openTab([domain("note", 2, { unchangedFrom: 1 })]);
  const draft = await tab.store({ storage }).open("note");
  expect([await outcome(draft.save({ text: "mine" })), texts.get("only")]).toEqual([
    "saved",
    noteOf("mine"),
  ]);
  texts.clear();
  expect([await outcome(draft.save({ text: "stale" })), texts.size]).toEqual(["conflict", 0]);
});

test("a storage that refuses to remove an old key fails the discard, and does not hang", async () => {
  const move = { id: "rename", reads: ["memo"], writes: ["note"], consults: [] };
  const storage = ownStorage({ swap: () => sleep(0).then(() => false) });
  storage.texts.set("memo", noteOf("old"));
  const drafts = (await openTab(undefined, [move])).store({ storage });
  expect(await outcome(drafts.discard("note"))).toBe("storage-unavailable");
});
