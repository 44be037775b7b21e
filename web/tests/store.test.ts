// Corners of the store's guarantees that need two tabs, a full storage or an odd order of events.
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
  sleep,
  textsOf,
} from "./fakes.js";

beforeEach(newProfile);

test("a tab that opens during a clear of IndexedDB does not cut it short", async () => {
  const options = { storage: "indexedDB", keys: (key) => key.startsWith("note") };
  const a = (await openTab()).store(options);
  const b = (await openTab()).store(options);
  await (await a.open("note")).save({ text: "secret" });
  const clearing = outcome(a.clear());
  const seen = await b.open("note");
  expect([await clearing, seen.status, await a.export("note")]).toEqual(["saved", "missing", null]);
});

test("a tab whose view lags does not finish a clear again over the next user's draft", async () => {
  localStorage.note = noteOf("old user");
  const [a, b] = [await openTab(), await openTab()];
  const shared = localStorage;
  const clearing = a.drafts.clear();
  const view = { ...shared }; // What tab B's process sees at this moment.
  await clearing;
  await (await a.drafts.open("note")).save({ text: "next user" });
  // B reads its old view until it first waits for IndexedDB. Its writes reach the shared storage last.
  const lagging = Object.defineProperties(view, {
    getItem: { value: (key) => view[key] ?? null },
    setItem: {
      value: (key, text) => {
        view[key] = text;
        shared.setItem(key, text);
      },
    },
    removeItem: {
      value: (key) => {
        delete view[key];
        shared.removeItem(key);
      },
    },
  });
  vi.stubGlobal("localStorage", lagging);
  const opening = b.drafts.open("note");
  for (let n = 0; n < 200; n++) await 0;
  vi.stubGlobal("localStorage", shared);
  await opening;
  expect(shared.note).toBe(noteOf("next user"));
});

test("the next user's copies are reachable even if localStorage was emptied after clear", async () => {
  const a = await openTab();
  await a.drafts.clear();
  for (const key of Object.keys(localStorage)) localStorage.removeItem(key);
  localStorage.note = LOSSY;
  const c = await openTab();
  await c.drafts.open("note");
  expect(await textsOf(a.drafts.copies("note"))).toEqual([LOSSY]);
});

test("a copy that stands in for another tab's equal edit outlives its own tab's next save", async () => {
  localStorage.note = noteOf("base");
  const [a, b] = [
    await (await openTab()).drafts.open("note"),
    await (await openTab()).drafts.open("note"),
  ];
  localStorage.note = noteOf("other");
  await outcome(a.save({ text: "edit" }));
  await sleep(5);
  await outcome(b.save({ text: "edit" }));
  await outcome(a.save({ text: "something else" }));
  expect(await textsOf(b.store.copies("note"))).toContain(noteOf("edit"));
});

test("a rejected text that is also set aside outlives the next save", async () => {
  localStorage.note = noteOf("base");
  const a = await (await openTab()).drafts.open("note");
  localStorage.leaveRoom(200);
  const big = { text: "x".repeat(5000) };
  expect(await outcome(a.save(big))).toBe("quota");
  await a.setAside(big);
  await a.save({ text: "base2" });
  expect(await textsOf(a.store.copies("note"))).toHaveLength(1);
});

test("a conflict copy that was made while localStorage was full is offered on the next visit", async () => {
  localStorage.note = noteOf("base");
  const a = await (await openTab()).drafts.open("note");
  await a.save({ text: "base" });
  localStorage.leaveRoom(0);
  expect(await outcome(a.save({ text: "a longer edit" }))).toBe("quota");
  expect(a.failedSave.copy.persisted).toBe(true);
  closeTabs();
  localStorage.leaveRoom(1e6);
  const later = (await openTab()).drafts;
  const first = (await later.open("note")).conflicts.length;
  expect([first, (await later.list())[0].conflicts]).toEqual([1, 1]);
});

test("a save that is refused for an unread part keeps its other edits", async () => {
  localStorage.note = json({ version: 2, widgets: [{ a: 1 }] });
  const tab = await openTab();
  tab.isOffline = true;
  const draft = await tab.drafts.open("note");
  await draft.part("widget", "/widgets/0");
  expect(await outcome(draft.save({ text: "an hour of work", widgets: [{ version: 1 }] }))).toBe(
    "part-unavailable",
  );
  expect((await textsOf(tab.drafts.copies("note"))).join()).toContain("an hour");
});

test("a part's write-back does not store a save that was rejected", async () => {
  localStorage.note = json({ version: 2, widgets: [{ a: 1 }] });
  const { drafts } = await openTab();
  const draft = await drafts.open("note");
  localStorage.leaveRoom(200);
  expect(await outcome(draft.save({ ...draft.document, text: "x".repeat(5000) }))).toBe("quota");
  localStorage.leaveRoom(1e6);
  await draft.part("widget", "/widgets/0");
  expect(localStorage.note.length).toBeLessThan(1000);
});

test("a store without keys does not move, and so re-encode, another store's copies", async () => {
  const codec = (tag) => ({
    encode: (text) => tag + btoa(text),
    decode: (text) => {
      if (!text.startsWith(tag)) throw new Error("no");
      return atob(text.slice(tag.length));
    },
  });
  localStorage.note = LOSSY;
  const real = indexedDB;
  vi.stubGlobal("indexedDB", {
    open() {
      throw new DOMException("lost", "UnknownError");
    },
  });
  await (await (await openTab()).store(codec("A")).open("note")).save({});
  await sleep(250);
  vi.stubGlobal("indexedDB", real);
  const tab = await openTab();
  await (await tab.store({ ...codec("B"), keys: undefined }).open("prefs")).save({});
  await sleep(300);
  expect(await textsOf(tab.store(codec("A")).copies("note"))).toEqual([LOSSY]);
});

test("objects that swap fields never get each other's number", async () => {
  localStorage.note =
    '{"version":2,"todo":[{"id":1234567890123456789,"t":"a"}],"done":[{"id":1234567890123456788,"t":"b"}]}';
  const draft = await (await openTab()).drafts.open("note");
  await draft.save({ todo: draft.document.done, done: draft.document.todo });
  expect(draft.issues.map(({ path }) => path)).toEqual(["/todo/0/id", "/done/0/id"]);
});

test("one rounding keeps one original, however often the draft is saved", async () => {
  localStorage.note =
    '{"version":2,"items":[{"id":1234567890123456789,"t":"a"},{"id":1234567890123456788,"t":"b"}]}';
  const draft = await (await openTab()).drafts.open("note");
  const { items } = draft.document;
  for (let n = 0; n < 20; n++) await draft.save({ items: [...Array(n + 1).fill({}), ...items] });
  jumpClock(60);
  expect((await draft.store.copies("note")).length).toBe(1);
});

test("a reviver that throws on one part leaves no part waiting", async () => {
  localStorage.note = json({ version: 2, widgets: [{ n: "x" }, {}] });
  const reviver = (_, value) => {
    if (value?.n && value.version === 1) throw new RangeError("bad");
    return value;
  };
  const draft = await (await openTab()).store({ reviver }).open("note");
  expect((await draft.part("widget", "/widgets/0")).status).toBe("invalid");
  expect((await draft.part("widget", "/widgets/1")).status).toBe("ready");
});

test("a reviver that throws makes the draft invalid", async () => {
  localStorage.note = noteOf("x");
  const draft = await (await openTab())
    .store({ reviver: (key, value) => (key === "text" ? BigInt(value) : value) })
    .open("note");
  expect(draft.status).toBe("invalid");
});

test("after a rollback, a part that was only ported opens", async () => {
  localStorage.note = json({ version: 2, widgets: [{ version: 1, a: 1 }] });
  await (await (await openTab([domain("note", 2), domain("widget", 2)])).drafts.open("note")).part(
    "widget",
    "/widgets/0",
  );
  expect(
    (await (await (await openTab()).drafts.open("note")).part("widget", "/widgets/0")).status,
  ).toBe("ready");
});

test("after a rollback, opening a part leaves the newer release's text", async () => {
  localStorage.note = json({ version: 2, widgets: [{ a: 1 }] });
  await (await openTab([domain("note", 3), domain("widget", 1)])).drafts.open("note");
  const newer = localStorage.note;
  await (await (await openTab()).drafts.open("note")).part("widget", "/widgets/0");
  expect(localStorage.note).toBe(newer);
});

test("in a full localStorage, clear removes the drafts before its tab can close", async () => {
  localStorage.note = noteOf("private");
  localStorage.leaveRoom(0);
  vi.stubGlobal("indexedDB", { open: () => ({}) });
  (await openTab()).drafts.clear().catch(() => {});
  await sleep(0);
  expect(json(localStorage)).not.toContain("private");
});

test("a draft is not stale because another tab has finished its next save", async () => {
  localStorage.note = noteOf("first");
  const [writer, reader] = [await openTab(), await openTab()];
  const draft = await writer.drafts.open("note");
  // The reader is then connected to IndexedDB already, and so gets the lock first.
  await (await reader.drafts.open("note-other")).save({});
  const [exported, , isStale] = await Promise.all([
    reader.drafts.export("note"),
    draft.save({ text: "second" }),
    draft.isStale(),
    draft.save({ text: "third" }),
  ]);
  expect([exported, isStale]).toEqual([noteOf("third"), false]);
});
