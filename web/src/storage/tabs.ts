// Which tabs are alive. This decides only what is shown as a conflict copy, never what is written.
import { openChannel, RESERVED, randomId } from "./web.js";

export const thisTab = /* @__PURE__ */ randomId();

const PREFIX = `${RESERVED}tab:`;
const PING_MILLISECONDS = 250;
const LOCK_MILLISECONDS = 1000;
let announced = false;

export function announce(): void {
  // Outside a browser there are no other tabs, and a lock might keep the process alive.
  if (announced || !globalThis.addEventListener) return;
  announced = true;
  let leave: () => void;
  const arrive = () => {
    const left = new Promise<void>((resolve) => {
      leave = resolve;
    });
    const channel = openChannel(PREFIX + thisTab);
    channel.onmessage = () => channel.postMessage(0);
    left.then(() => channel.close());
    globalThis.navigator?.locks?.request(PREFIX + thisTab, () => left).catch(() => {});
  };
  arrive();
  // A page that holds a lock cannot enter the back/forward cache, and one in it may never return.
  addEventListener("pagehide", () => leave());
  addEventListener("pageshow", ({ persisted }) => persisted && arrive());
}

export async function isAlive(tab: string, savedAt: number): Promise<boolean> {
  if (tab === thisTab) return true;
  const locks = await globalThis.navigator?.locks?.query().catch(() => {});
  if (locks?.held?.some(({ name }) => name === PREFIX + tab)) return true;
  if (locks && Date.now() - savedAt > LOCK_MILLISECONDS) return false;
  // A plain-http page has no locks, and a tab may save before it is granted its own, so ask.
  // A frozen tab does not answer.
  const channel = new BroadcastChannel(PREFIX + tab);
  return new Promise<boolean>((resolve) => {
    channel.onmessage = () => resolve(true);
    channel.postMessage(0);
    setTimeout(resolve, PING_MILLISECONDS, false);
  }).finally(() => channel.close());
}
