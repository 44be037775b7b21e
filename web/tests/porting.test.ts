import { beforeEach, expect, test } from "vitest";
import { domain, json, newProfile, openTab, outcome } from "./fakes.js";

beforeEach(newProfile);

const UNCHANGED = [
  domain("note", 3, { unchangedFrom: 1 }),
  domain("widget", 2, { unchangedFrom: 1 }),
];

test("unchanged steps need no engine, and change nothing but the stamp", async () => {
  const { client, jobs } = await openTab(UNCHANGED);
  const text = '{"version":1,"id":1234567890123456789,"price":1.50,"tiny":1e-400}';
  expect(await client.portText("note", text)).toMatchObject({
    status: "ready",
    fromVersion: 1,
    text: text.replace('"version":1', '"version":3'),
  });
  expect(jobs).toEqual([]);
});

test.each([
  '{"a":{"version":1},"version":#,"b":[1.0,{"version":1}]}',
  '{"a":{"version":1},"version":#}',
  '{"version":#,"a":{"version":1}}',
  '{"a\\"version":1,"version":#,"b":"a long text after the stamp"}',
  '{"a":{"version":10},"version":#,"b":"a long text after the stamp"}',
])("what only looks like the stamp keeps its value in %s", async (pattern) => {
  const { client } = await openTab(UNCHANGED);
  const { text } = await client.portText("note", pattern.replace("#", 1));
  expect(text).toBe(pattern.replace("#", 3));
});

test("the engine explains a document that unchanged steps leave invalid", async () => {
  const { client } = await openTab(UNCHANGED);
  const failed = await client.portText("note", json({ version: 1, broken: true }));
  expect([failed.status, failed.error.message]).toEqual(["invalid", "it is broken"]);
});

test("only the parts that need a porter go to the engine", async () => {
  const { drafts, jobs } = await openTab(UNCHANGED);
  localStorage.note = json({ version: 3, widgets: [{ version: 1 }, { version: 0 }] });
  const draft = await drafts.open("note");
  const parts = await Promise.all([0, 1].map((index) => draft.part("widget", `/widgets/${index}`)));
  expect(parts.map(({ fromVersion }) => fromVersion)).toEqual([1, 0]);
  expect(jobs.map((job) => job.parts)).toEqual([[["widget", "/widgets/1"]]]);
  expect(localStorage.note).toBe(json({ version: 3, widgets: [{ version: 2 }, { version: 2 }] }));
});

test("defaults cannot replace a part that Python was not there to read", async () => {
  const tab = Object.assign(await openTab(), { isOffline: true });
  const [first, second, defaults] = [{ size: 1 }, { size: 2 }, { version: 1 }];
  localStorage.note = json({ version: 2, widgets: [first, second] });
  const draft = await tab.drafts.open("note");
  for (const index of [0, 1]) await draft.part("widget", `/widgets/${index}`);
  expect(draft.failedParts.map(({ status }) => status)).toEqual(
    Array(2).fill("runtime-unavailable"),
  );

  expect(await outcome(draft.save({ widgets: [defaults, second] }))).toBe("part-unavailable");
  expect(await outcome(draft.save({ title: "moved", widgets: [second, first] }))).toBe("saved");
  expect(await outcome(draft.save({ widgets: [second, defaults] }))).toBe("part-unavailable");
  const { retry } = draft.failedSave;
  tab.isOffline = false;
  for (const index of [0, 1]) await draft.part("widget", `/widgets/${index}`);
  expect([draft.failedParts, await outcome(retry())]).toEqual([[], "part-unavailable"]);
  expect(JSON.parse(localStorage.note).widgets.map(({ size }) => size)).toEqual([2, 1]);
});

test("events say what happened, and hold no key and no content", async () => {
  const { client, drafts } = await openTab();
  const events = [];
  client.onEvent((event) => events.push(event));
  localStorage["note-secret"] = json({ colour: "secret" });
  localStorage["note-broken"] = json({ version: 1, broken: "secret" });
  const draft = await drafts.open("note-secret");
  await drafts.open("note-broken");
  await outcome(draft.save({ broken: "secret" }));
  drafts.reportChoice("discarded", 5);
  await null;
  expect(events.map((e) => [e.type, e.status, e.fromVersion, e.issueCodes])).toEqual([
    ["port", "ready", 0, ["colour-dropped"]],
    ["open", "ready", 0, ["colour-dropped"]],
    ["port", "invalid", 1, []],
    ["open", "invalid", 1, []],
    ["save", "invalid", null, []],
    ["dialog", "discarded", null, []],
  ]);
  expect(events.every((e) => e.domain === "note" && e.toVersion === 2 && e.milliseconds >= 0)).toBe(
    true,
  );
  expect(json(events)).not.toContain("secret");
});
