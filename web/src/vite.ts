// The bundle's vite.js: a plugin for the bundle that it is in.
import { readdirSync, readFileSync, realpathSync } from "node:fs";
import { dirname, extname, join, posix, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import type { Plugin, ResolvedConfig, ViteDevServer } from "vite";
import { readBundle } from "./adapters/bundle.js";
import { findPwa, hideFromWorkbox, precache } from "./adapters/pwa.js";
import { createRebundler, isSource } from "./adapters/rebundle.js";

export interface PortsideOptions {
  /** The porter project, from Vite's root. With it, the bundle is rebuilt at start and on edits. */
  project?: string;
  /** How to run Portside, such as `["uv", "run", "portside"]`. By default, from PATH. */
  command?: string[];
  /** Have vite-plugin-pwa precache what the first old draft needs, so that it opens offline. */
  offline?: boolean;
}

export default function portside(options: PortsideOptions = {}): Plugin {
  const { project, command = [], offline } = options;
  const folder = realpathSync(dirname(fileURLToPath(import.meta.url)));
  const assets = join(folder, "assets");
  const index = join(folder, "index.js");
  const bundle = readBundle(folder);
  let config: ResolvedConfig;
  let rebundle: (() => Promise<void>) | undefined;
  /** A JavaScript expression for the address of the assets. */
  let address: string;
  /** Where a build has the assets, from its output folder. A server's build has none. */
  let emitted: string | undefined;
  /** Why the dev server's latest rebuild failed. The bundle on disk is then out of date. */
  let failure: Promise<Error | undefined> | undefined;
  let unhide: (() => void) | undefined;

  function serve(server: ViteDevServer): void {
    const path = `${config.base}@portside/${bundle.name}/`;
    address = JSON.stringify(path);
    // Ahead of Vite's own handlers, which would rewrite the worker and Pyodide's script.
    server.middlewares.use(path, async (request, response) => {
      if (await failure) return response.writeHead(503).end();
      const file = readdirSync(assets).find((name) => request.url === `/${name}`);
      if (!file) return response.writeHead(404).end();
      const type = extname(file) === ".js" ? "text/javascript" : "application/octet-stream";
      response.writeHead(200, { ...config.server.headers, "Content-Type": type });
      response.end(readFileSync(join(assets, file)));
    });
  }

  async function watch(server: ViteDevServer, root: string, rebuild: () => Promise<void>) {
    async function refresh(): Promise<void> {
      failure = rebuild().then(
        () => undefined,
        (error: Error) => error,
      );
      const error = await failure;
      if (error) config.logger.error(error.message);
    }
    async function refreshPages(): Promise<void> {
      await refresh();
      // Pages reload after a failure too, because their workers still hold the old porters.
      server.moduleGraph.onFileChange(index.replaceAll(sep, "/"));
      server.ws.send({ type: "full-reload" });
    }
    server.ws.on("connection", async () => {
      const message = (await failure)?.message;
      if (message) {
        server.ws.send({ type: "error", err: { message, stack: "", plugin: "portside" } });
      }
    });
    server.watcher.add(root).on("all", (_, file) => {
      if (isSource(file, root, bundle.package)) refreshPages();
    });
    // No page is open yet, and Vite would keep a request to reload for the first one that comes.
    await refresh();
  }

  return {
    name: "portside",
    config: () => ({
      // A linked bundle must use the app's React, and a pre-bundled one would miss `transform`.
      resolve: { dedupe: ["react", "redux-persist", "zustand"] },
      optimizeDeps: { exclude: [bundle.name] },
    }),

    configResolved(resolved) {
      config = resolved;
      if (project) rebundle = createRebundler(command, resolve(config.root, project), folder);
    },

    async configureServer(server) {
      serve(server);
      if (project && rebundle) await watch(server, resolve(config.root, project), rebundle);
    },

    async buildStart() {
      if (config.command !== "build") return;
      await rebundle?.();
      const isServer = this.environment?.config.build.ssr ?? config.build.ssr;
      emitted = isServer ? undefined : posix.join(config.build.assetsDir, "portside");
      if (!emitted) return;
      if (offline) {
        const pwa = findPwa(config);
        if (!pwa) {
          throw new Error("Portside's option `offline` needs vite-plugin-pwa in `plugins`.");
        }
        precache(pwa, assets, readBundle(folder).firstPort, emitted);
      }
      for (const name of readdirSync(assets)) {
        const fileName = posix.join(emitted, name);
        const source = readFileSync(join(assets, name));
        const reference = this.emitFile({ type: "asset", fileName, source });
        // The folder of any one asset, as Vite addresses it for whatever `base` there is.
        address = `import.meta.ROLLUP_FILE_URL_${reference}.replace(/[^/]*$/, "")`;
      }
    },

    // vite-plugin-pwa writes its service worker between these two hooks.
    writeBundle: {
      order: "post",
      sequential: true,
      handler({ dir }) {
        if (dir && emitted && findPwa(config)) unhide ??= hideFromWorkbox(join(dir, emitted));
      },
    },
    closeBundle: {
      order: "post",
      sequential: true,
      handler() {
        unhide?.();
        unhide = undefined;
      },
    },

    async transform(code, id, options) {
      if (resolve(id.replace(/\?.*/, "")) !== index) return;
      // As with any source that does not compile, neither a page nor a test runs on an older one.
      const error = await failure;
      if (error) throw Object.assign(new Error(error.message), { stack: "" });
      if (options?.ssr) return;
      return { code: `const PORTSIDE_ASSETS = ${address};\n${code}`, map: { mappings: "" } };
    },
  };
}
