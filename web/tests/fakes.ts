// A browser profile in memory, with as many tabs as a test likes, and porters that need no Python.
import "fake-indexeddb/auto";
import { IDBFactory } from "fake-indexeddb";
import { vi } from "vitest";

class FakeStorage {
  #room = Number.POSITIVE_INFINITY;
  getItem(key) {
    return Object.hasOwn(this, key) ? this[key] : null;
  }
  setItem(key, text) {
    const growth = text.length - (this.getItem(key)?.length ?? -key.length);
    if (growth > 0 && this.#used() + growth > this.#room) {
      throw new DOMException("full", "QuotaExceededError");
    }
    this[key] = text;
  }
  removeItem(key) {
    delete this[key];
  }
  /** From now on there is room for only so many more characters. */
  leaveRoom(characters) {
    this.#room = this.#used() + characters;
  }
  #used() {
    return Object.entries(this).flat().join("").length;
  }
}

// A tab tidies its copies after a delay, and would then find the next test's storage.
const timers = [];
const realSetTimeout = setTimeout;
vi.stubGlobal("setTimeout", (...given) => {
  timers.push(realSetTimeout(...given));
  return timers.at(-1);
});

export function newProfile() {
  timers.splice(0).forEach(clearTimeout);
  vi.useRealTimers();
  vi.stubGlobal("localStorage", new FakeStorage());
  vi.stubGlobal("indexedDB", new IDBFactory());
  vi.stubGlobal("addEventListener", () => {});
  closeTabs();
}

/** Messages stay in one profile, and arrive before the test goes on. */
function fakeChannels() {
  const open = new Set();
  return class extends EventTarget {
    constructor(name) {
      super();
      this.name = name;
      this.addEventListener("message", (event) => this.onmessage?.(event));
      open.add(this);
    }
    postMessage(data) {
      for (const other of open) {
        if (other === this || other.name !== this.name) continue;
        const event = new MessageEvent("message", { data: structuredClone(data) });
        queueMicrotask(() => other.dispatchEvent(event));
      }
    }
    close() {
      open.delete(this);
    }
  };
}

function fakeLocks() {
  const lastHolders = new Map();
  return {
    request(name, work) {
      const result = Promise.resolve(lastHolders.get(name)).then(work);
      lastHolders.set(name, Promise.allSettled([result]));
      return result;
    },
    query: async () => ({ held: [...lastHolders.keys()].map((name) => ({ name })) }),
  };
}

/** From now on, the tabs that were open until now hold no lock and answer no message. */
export function closeTabs() {
  vi.stubGlobal("BroadcastChannel", fakeChannels());
  vi.stubGlobal("navigator", { locks: fakeLocks() });
}

export function jumpClock(days) {
  const now = Date.now();
  vi.useFakeTimers({ toFake: ["Date"], now: now + days * 24 * 3600 * 1000 });
}

export function domain(id, current, more = {}) {
  const stamp = { pointers: ["/version"], missing: 0, labels: null };
  const validate = (document) => !document.broken;
  return { id, stamp, floor: 0, current, unchangedFrom: current, validate, ...more };
}

/** Version 0 is lossy and drops `colour`. Later steps lose nothing. */
function upgraded({ colour, ...document }, current) {
  const fromVersion = document.version ?? 0;
  if (document.broken) return { status: "invalid", message: "it is broken" };
  const issues = colour ? [{ severity: "warning", code: "colour-dropped" }] : [];
  const outcome = { status: "ready", fromVersion, issues, lossy: fromVersion === 0, parts: [] };
  return { ...outcome, document: { ...document, version: current } };
}

/** A tab has modules of its own, and shares the profile's storage with the others. */
export async function openTab(domains = [domain("note", 2), domain("widget", 1)], moves) {
  vi.resetModules();
  const tab = { jobs: [], python: Promise.resolve(), isOffline: false };
  const current = (id) => domains.find((one) => one.id === id).current;

  async function engine(job) {
    tab.jobs.push(job);
    await tab.python;
    if (tab.isOffline) return { status: "runtime-unavailable", message: "offline" };
    const parsed = JSON.parse(job.text);
    const { document, ...reply } = upgraded(parsed, current(job.domain));
    for (const [id, pointer] of job.parts ?? []) {
      const index = pointer.split("/").at(-1);
      const { document: part, ...outcome } = upgraded(parsed.widgets[index], current(id));
      document.widgets[index] = part ?? parsed.widgets[index];
      reply.parts.push(outcome);
    }
    return { ...reply, text: JSON.stringify(document) };
  }

  vi.doMock("../src/porting/supervisor.js", () => ({ createRuntime: () => engine }));
  const { createClient } = await import("../src/client.js");
  const { planMoves } = await import("../src/store/moves/moves.js");
  const client = createClient(domains, "", "", moves && (() => planMoves(moves, engine)));
  const store = (options) => client.createStore({ domain: "note", keys: /^note/, ...options });
  return Object.assign(tab, { client, store, drafts: store() });
}

/** An app's own storage, which keeps its texts in `texts`. */
export function ownStorage(more = {}) {
  const texts = new Map();
  return {
    texts,
    getItem: async (key) => texts.get(key),
    setItem: async (key, text) => texts.set(key, text),
    removeItem: async (key) => texts.delete(key),
    keys: async () => [...texts.keys()],
    ...more,
  };
}

export const json = JSON.stringify;
export const LOSSY = json({ colour: "red" });
export const noteOf = (text) => json({ text, version: 2 });
export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
export const outcome = (saving) =>
  saving.then(
    () => "saved",
    (error) => error.reason ?? error,
  );
export const textsOf = async (copies) => (await copies).map(({ text }) => text);

/** A small seeded generator of whole numbers below a limit. */
export function seeded(seed) {
  let state = Math.imul(seed, 0x9e3779b1);
  return (limit) => {
    state = Math.imul(state ^ (state >>> 15), 0x2c1b3c6d) + 0x297a2d39;
    return (state >>> 8) % limit;
  };
}
