// Random work in several tabs. Each edit and each value that an upgrade drops is a unique token.
import { expect, test } from "vitest";
import { json, jumpClock, newProfile, openTab, outcome, ownStorage, seeded } from "./fakes.js";

const KEYS = ["note-1", "note-2"];
const SETTINGS = {
  localStorage: () => ({}),
  "function keys": () => ({ keys: (key) => key.startsWith("note") }),
  indexedDB: () => ({ storage: "indexedDB" }),
  "own storage": () => ({ storage: ownStorage() }),
};
const runs = Object.keys(SETTINGS).flatMap((name) => [1, 2, 3, 4, 5].map((seed) => [name, seed]));

test.each(runs)(
  "nothing is lost, and nothing outlives a clear: %s, seed %i",
  async (name, seed) => {
    newProfile();
    const below = seeded(seed);
    const options = SETTINGS[name]();
    const newStore = async () => (await openTab()).store(options);
    const tabs = [await newStore(), await newStore(), await newStore()];
    const editors = [];
    const wanted = new Set();
    let [user, tokens, work] = [0, 0, []];
    const newToken = (owner = user) => `<user ${owner} token ${tokens++}>`;

    async function check() {
      await Promise.all(work);
      const reader = await newStore();
      const found = json([await reader.copies(), ...(await Promise.all(KEYS.map(reader.export)))]);
      expect([...wanted].filter((token) => !found.includes(token))).toEqual([]);
      expect(found.match(new RegExp(`<user (?!${user} )[^>]*>`, "g"))).toBe(null);
    }

    const actions = {
      async open(drafts, key) {
        const [owner, draft] = [user, await drafts.open(key)];
        editors.unshift({ draft, owner, log: [...(draft.document?.log ?? [])] });
        editors.splice(4);
      },
      save() {
        const editor = editors[below(editors.length || 1)];
        if (!editor) return;
        const token = newToken(editor.owner);
        editor.log.push(token);
        if (editor.owner === user) wanted.add(token);
        // Like a real app, it opens the parts, and saves defaults in their place.
        const widgets = editor.draft.document?.widgets ?? [];
        work.push(...widgets.map((_, index) => editor.draft.part("widget", `/widgets/${index}`)));
        work.push(outcome(editor.draft.save({ log: [...editor.log] })));
      },
      async plantOld(drafts, key) {
        await Promise.all(work);
        localStorage.leaveRoom(Number.POSITIVE_INFINITY);
        const [colour, failing, lossy] = [newToken(), newToken(), newToken()];
        for (const token of [colour, failing, lossy]) wanted.add(token);
        const text = json({ colour, widgets: [{ broken: failing }, { colour: lossy }] });
        const draft = await drafts.restore({ key, text });
        editors.unshift({ draft, owner: user, log: [] });
      },
      async signOut(drafts) {
        await drafts.clear();
        wanted.clear();
        user++;
      },
      fill: () => localStorage.leaveRoom(below(2) ? below(600) : Number.POSITIVE_INFINITY),
      jump: () => jumpClock(below(200) - 100),
      check,
    };
    const weights = { open: 5, save: 10, plantOld: 2, signOut: 1, fill: 1, jump: 1, check: 1 };
    const choices = Object.entries(weights).flatMap(([action, weight]) =>
      Array(weight).fill(action),
    );
    for (let step = 0; step < 80; step++) {
      await actions[choices[below(choices.length)]](tabs[below(3)], KEYS[below(2)]);
      if (!below(3)) work = [await Promise.all(work)];
    }
    await check();
  },
);
