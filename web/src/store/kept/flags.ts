// A note that a draft has conflict copies, so that opening any other draft reads no shelf.
import type { Backend } from "../../storage/backend.js";
import { RESERVED, randomId, succeeds } from "../../storage/web.js";

/** The flags that this page has raised, and how to store those for which there was no room. */
const raised = new Map<string, (() => Promise<void>) | undefined>();
let isListening = false;

export function storeOwedFlags(): void {
  for (const store of raised.values()) store?.();
}

export function createFlags({ notes, scope, hint }: Backend) {
  const prefix = `${RESERVED}conflicts:${scope}:`;

  async function isStored(key: string): Promise<boolean> {
    try {
      return (await notes.getItem(prefix + key)) !== null;
    } catch {
      return false;
    }
  }

  async function raise(key: string): Promise<void> {
    const name = prefix + key;
    // The value is random, since a tab that has missed a removal would not write an equal one.
    // It is JSON, since an app's storage may take nothing else.
    const wasStored = await succeeds(() => notes.setItem(name, `"${randomId()}"`));
    raised.set(name, wasStored ? undefined : () => raise(key));
    if (!wasStored && hint && !hint.isSet()) await succeeds(() => hint.set(true));
    if (wasStored || isListening) return;
    isListening = true;
    globalThis.addEventListener?.("pagehide", storeOwedFlags);
  }

  return {
    raise,
    isStored,
    isRaised: (key: string) => raised.has(prefix + key) || isStored(key),
    /** Whether some draft may have conflict copies and no flag. */
    areIncomplete: () => !!hint?.isSet(),
    /** Call this once every draft with conflict copies has had its flag raised. */
    async markComplete(): Promise<void> {
      const isOwed = [...raised.values()].some(Boolean);
      if (hint?.isSet() && !isOwed) await succeeds(() => hint.set(false));
    },
    async lower(key: string): Promise<void> {
      raised.delete(prefix + key);
      await notes.removeItem(prefix + key);
    },
    async keys(): Promise<string[]> {
      const names = new Set([...raised.keys(), ...(await notes.keys(prefix))]);
      return [...names].flatMap((name) =>
        name.startsWith(prefix) ? name.slice(prefix.length) : [],
      );
    },
  };
}
