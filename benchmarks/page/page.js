// What the browser benchmarks run in the page. Every contender opens the draft under `KEY`.
import { verzod, zustand } from "./peers.js";

const KEY = "draft";
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
let stockWorker;

function portside({ domain }) {
  const store = window.portside.createStore({ domain });
  return async (key) => (await store.open(key)).document;
}

function stock({ domain }) {
  return async (key) => {
    stockWorker ??= new Worker("/page/stock-worker.js", { type: "module" });
    stockWorker.postMessage({ domain, text: localStorage.getItem(key) });
    const { data } = await new Promise((resolve) => {
      stockWorker.onmessage = resolve;
    });
    if (data instanceof Error) throw data;
    localStorage.setItem(key, data);
    return JSON.parse(data);
  };
}

const contenders = {
  portside,
  stock,
  verzod: ({ schemas, domain }) => verzod(schemas, domain === "unchanged"),
  zustand: ({ schemas }) => zustand(schemas),
};
let given;
let openers;

export function prepare(json) {
  given = JSON.parse(json);
  given.inZustand = `{"state":${given.text},"version":${JSON.parse(given.text).version}}`;
  openers = {};
}

async function planted(name) {
  openers[name] ??= contenders[name](given);
  localStorage.setItem(KEY, name === "zustand" ? given.inZustand : given.text);
  await pause(20 + given.text.length / 20_000); // For the browser to finish storing it.
  return openers[name];
}

function check(name, document) {
  if (JSON.stringify(document) !== JSON.stringify(JSON.parse(given.expected))) {
    throw new Error(`${name} gave another document`);
  }
}

/** Only a current draft can be opened repeatedly. */
export async function timeOpen(name, repeats) {
  const open = await planted(name);
  const started = performance.now();
  let document;
  for (let count = 0; count < repeats; count++) document = await open(KEY);
  const elapsed = performance.now() - started;
  check(name, document);
  return elapsed / repeats;
}

/** The longest wait of a message that the page keeps sending to itself. */
export async function longestTask(name) {
  const open = await planted(name);
  const { port1, port2 } = new MessageChannel();
  let [last, longest] = [performance.now(), 0];
  const tick = () => {
    const now = performance.now();
    [last, longest] = [now, Math.max(longest, now - last)];
    port2.postMessage(0);
  };
  port1.onmessage = tick;
  tick();
  const document = await open(KEY);
  await pause(0);
  tick();
  port1.close();
  check(name, document);
  return longest;
}

async function time(work) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/** One of the store's calls on `count` copies of the text: as drafts, or as one draft's parts. */
export async function timeCall(call, count) {
  const { createStore, portText } = window.portside;
  const drafts = createStore({ domain: given.domain, keys: /^draft/ });
  await drafts.clear();
  if (call === "part") {
    localStorage.setItem(KEY, JSON.stringify({ version: 0, parts: Array(count).fill(given.text) }));
    const board = await createStore({ domain: "board" }).open(KEY);
    const open = async (_, index) => (await board.part(given.domain, `/parts/${index}`)).document;
    let parts;
    const elapsed = await time(async () => {
      parts = await Promise.all(board.document.parts.map(open));
    });
    for (const part of parts) check(call, part);
    return elapsed;
  }
  for (let index = 0; index < count; index++) localStorage.setItem(KEY + index, given.text);
  const draft = call === "save" && (await drafts.open(`${KEY}0`));
  if (call === "copies") await drafts.upgrade();
  await pause(call === "copies" ? 500 : 100); // Originals are pruned just after an upgrade.
  const calls = {
    save: () => draft.save(draft.document),
    portText: async () => (await portText(given.domain, given.text)).document.items,
    async upgrade() {
      if ((await drafts.upgrade()).length !== count) throw new Error("some were not upgraded");
    },
    list: drafts.list,
    discard: () => drafts.discard(`${KEY}0`),
    async copies() {
      if ((await drafts.copies(`${KEY}0`)).length !== 1) throw new Error("it has no original");
    },
    restore: () => drafts.restore({ key: `${KEY}0`, text: `${given.text} ` }),
    clear: drafts.clear,
  };
  return time(calls[call]);
}

/** One of the store's calls, while `count` copies of the text wait under old keys. */
export async function timeMoves(call, count) {
  const drafts = window.portside.createStore({ domain: given.domain, keys: /^draft/ });
  await drafts.clear();
  for (let index = 0; index < count; index++) localStorage.setItem(`memo${index}`, given.text);
  await pause(100);
  const elapsed = await time(() => drafts[call](call === "open" ? `${KEY}0` : undefined));
  if ((await drafts.list()).length !== (call === "clear" ? 0 : count)) {
    throw new Error(`${call} left the wrong drafts`);
  }
  if (call !== "clear") check(call, (await drafts.open(`${KEY}0`)).document);
  return elapsed;
}
