import { beforeEach, expect, test } from "vitest";
import { json, newProfile, openTab, ownStorage } from "./fakes.js";

beforeEach(newProfile);

test("a key that holds no text is listed as unknown, and can be discarded and cleared", async () => {
  const storage = ownStorage();
  storage.texts.set("note-1", { an: "object" }).set("note-2", new Blob());
  storage.texts.set("note-3", json({ version: 2 }));
  const drafts = (await openTab()).store({ storage });
  const states = async () => (await drafts.list()).map(({ state }) => state);
  expect(await states()).toEqual(["unknown", "unknown", "current"]);
  await drafts.discard("note-1");
  expect(await states()).toEqual(["unknown", "current"]);
  await drafts.clear();
  expect([(await drafts.open("note-2")).status, ...storage.texts]).toEqual(["missing"]);
});
