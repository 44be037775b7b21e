// Start the worker script: in a web worker, or under Node in a thread.
import type * as NodeModule from "../node/thread.js";
import type { Settings } from "../types.js";
import type { Listeners, PythonWorker } from "../worker/protocol.js";

declare const __webpack_public_path__: unknown;
declare const trustedTypes: { createPolicy(name: string, rules: Policy): Policy };

interface Policy {
  createScriptURL(url: string): string;
}

export type Spawn = (listeners: Listeners) => PythonWorker;

export function createSpawn(workerFile: string, settings: Settings): Spawn {
  const bundled = settings.assets;
  let policy: Policy = { createScriptURL: (url) => url };
  let asked = false;

  return (listeners) => {
    // Bundlers do not follow this way into Node, so none of its code reaches a browser build.
    const node = globalThis.process as (NodeJS.Process & { type?: string }) | undefined;
    // An Electron page has Node's `process` too, but it is a browser.
    if (node?.getBuiltinModule && node.type !== "renderer") {
      return loadNodeModule(node).spawn(workerFile, listeners);
    }

    try {
      if (!asked) policy = trustedTypes.createPolicy("portside", policy);
    } catch {
      // The browser has no Trusted Types, or the page allows only its own default policy.
    }
    asked = true;

    const assets = folder(settings.assets);
    // A worker must come from the page's origin. It checks what it fetches from any other.
    const scripts =
      assets.origin === location.origin ? assets : folder(settings.scripts ?? bundled);
    const worker = new Worker(policy.createScriptURL(scripts + workerFile), { type: "module" });
    worker.onmessage = ({ data }) => listeners.onmessage(data);
    worker.onerror = (event) => {
      event.preventDefault();
      listeners.onerror(event.message || `there is no worker script in ${scripts}`);
    };
    return {
      send: (jobs) => worker.postMessage({ assets: assets.href, jobs }),
      stop: () => worker.terminate(),
    };
  };
}

function loadNodeModule(node: NodeJS.Process): typeof NodeModule {
  // webpack drops the branch in which it would write a path of the build machine.
  const here = typeof __webpack_public_path__ === "string" ? "" : import.meta.url;
  try {
    return node.getBuiltinModule("module").createRequire(here)("./node.cjs");
  } catch {
    throw new Error("in Node, index.js must stay unbundled, beside node.cjs");
  }
}

function folder(address: string): URL {
  return new URL(address.replace(/\/?$/, "/"), globalThis.document?.baseURI ?? location.href);
}
