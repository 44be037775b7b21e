// What a bundle's index.js is made from: `portside bundle` adds the domains and the engine.
import { type Domain, requireValidator } from "./porting/domain.js";
import { createEvents } from "./porting/events.js";
import { split } from "./porting/pointers.js";
import { createPort, type Engine } from "./porting/port.js";
import { createSerializer } from "./porting/serialize.js";
import { createRuntime } from "./porting/supervisor.js";
import { createCodec } from "./storage/encoding.js";
import { localBackend } from "./storage/local/backend.js";
import { plainBackend } from "./storage/plain.js";
import { createContext } from "./store/context.js";
import type { MovePlan } from "./store/moves/moves.js";
import { createStore } from "./store/store.js";
import type { Client, Progress, Settings } from "./types.js";

export function createClient(
  domains: Domain[],
  assets: string,
  workerFile: string,
  planMoves?: (engine: Engine) => MovePlan,
): Client<Record<string, unknown>> {
  const settings: Settings = {
    assets,
    stallTimeout: 20_000,
    portTimeout: 10_000,
    idleTimeout: 30_000,
  };
  const listeners = new Set<(progress: Progress) => void>();
  const engine = createRuntime(workerFile, settings, (progress) => {
    for (const listener of listeners) listener(progress);
  });
  const { emit, onEvent } = createEvents();
  const port = createPort(engine, emit);
  const movePlan = planMoves?.(engine);

  function findDomain(id: string): Domain {
    const domain = domains.find((candidate) => candidate.id === id);
    if (!domain) throw new TypeError(`This bundle has no domain ${id}`);
    return domain;
  }

  return {
    createStore(options) {
      const { at = "", storage = "localStorage" } = options;
      split(at); // This throws if it is not a JSON Pointer.
      findDomain(options.domain).load?.(); // The first `open` then has less to wait for.
      const codec = createCodec(options);
      const backend =
        storage === "localStorage" ? localBackend(codec) : plainBackend(storage, codec);
      return createStore(
        createContext({ domains, findDomain, port, emit, movePlan }, backend, options),
      ) as never;
    },

    async portText(id, given, { at = "" } = {}) {
      const ported = await port({ domain: findDomain(id), text: given, at });
      if (ported.status !== "ready") return ported;
      const { status, text, fromVersion, issues, layers } = ported;
      return { status, text, fromVersion, issues, document: layers.document };
    },

    serialize(id, document) {
      const domain = findDomain(id);
      if (domain.load) {
        throw new TypeError(
          `The validator of ${id} is not loaded: await loadDomain("${id}") first`,
        );
      }
      return createSerializer(domain)(document).text;
    },

    loadDomain: async (id) => requireValidator(findDomain(id)),
    currentVersion: (id) => findDomain(id).current,
    configure: (changes) => void Object.assign(settings, changes),
    onEvent,

    onProgress(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}
