// What a bundle's index.js is made from: `portside bundle` adds the domains and the worker's name.
import { type Domain, inspect, serialize } from "./porting/domain.js";
import { split } from "./porting/pointers.js";
import { createRuntime, toFailure } from "./porting/supervisor.js";
import { localBackend } from "./storage/local.js";
import { plainBackend } from "./storage/plain.js";
import { createNotices } from "./store/notices.js";
import { createOriginals } from "./store/originals.js";
import { createStore } from "./store/store.js";
import type { Client, Progress, Settings } from "./types.js";

export function createClient(
  domains: Domain[],
  assets: string,
  workerFile: string,
): Client<Record<string, unknown>> {
  const settings: Settings = {
    assets,
    stallTimeout: 20_000,
    portTimeout: 10_000,
    idleTimeout: 30_000,
  };
  const listeners = new Set<(progress: Progress) => void>();
  const port = createRuntime(workerFile, settings, (progress) => {
    for (const listener of listeners) listener(progress);
  });

  function findDomain(id: string): Domain {
    const domain = domains.find((candidate) => candidate.id === id);
    if (!domain) throw new TypeError(`This bundle has no domain ${id}`);
    return domain;
  }

  return {
    createStore({ domain, keys, at = "", storage = "localStorage" }) {
      split(at);
      const backend = storage === "localStorage" ? localBackend() : plainBackend(storage);
      const context = {
        domain: findDomain(domain),
        at,
        backend,
        originals: createOriginals(backend),
        notices: createNotices(backend),
        port,
        clears: 0,
        findDomain,
        read: async (key: string) => (await backend.storage.getItem(key)) ?? null,
      };
      return createStore(context, keys) as never;
    },

    async portText(id, text, { at = "" } = {}) {
      const domain = findDomain(id);
      const { state, failure, document } = inspect(domain, text, at);
      if (failure) return failure;
      if (state === "current") {
        return { status: "ready", document, text, fromVersion: domain.current, issues: [] };
      }
      const reply = await port({ domain: id, text, at });
      if (reply.status !== "ready") return toFailure(reply);
      const { status, fromVersion, issues } = reply;
      const ported = reply.text || text;
      return {
        status,
        fromVersion,
        issues,
        text: ported,
        document: inspect(domain, ported, at).document,
      };
    },

    serialize: (id, document) => serialize(findDomain(id), document),
    currentVersion: (id) => findDomain(id).current,
    configure: (changes) => void Object.assign(settings, changes),

    onProgress(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}
