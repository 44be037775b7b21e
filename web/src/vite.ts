// The bundle's vite.js: a plugin for the bundle that it is in.
import { readdirSync, readFileSync, realpathSync } from "node:fs";
import { dirname, extname, join, posix, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { Plugin, ResolvedConfig, ViteDevServer } from "vite";
import { createRebundler, isSource } from "./adapters/rebundle.js";

export interface PortsideOptions {
  /** The porter project, from Vite's root. With it, the bundle is rebuilt at start and on edits. */
  project?: string;
  /** How to run Portside, such as `["uv", "run", "portside"]`. By default, from PATH. */
  command?: string[];
}

export default function portside({ project, command = [] }: PortsideOptions = {}): Plugin {
  const folder = realpathSync(dirname(fileURLToPath(import.meta.url)));
  const assets = join(folder, "assets");
  const manifest = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  let config: ResolvedConfig;
  let rebundle: (() => Promise<void>) | undefined;
  /** A JavaScript expression for the address of the assets. */
  let address: string;

  function serve(server: ViteDevServer): void {
    const path = `${config.base}@portside/${manifest.name}/`;
    address = JSON.stringify(path);
    // Ahead of Vite's own handlers, which would rewrite the worker and Pyodide's script.
    server.middlewares.use(path, (request, response) => {
      const file = readdirSync(assets).find((name) => request.url === `/${name}`);
      if (!file) return response.writeHead(404).end();
      const type = extname(file) === ".js" ? "text/javascript" : "application/octet-stream";
      response.writeHead(200, { ...config.server.headers, "Content-Type": type });
      response.end(readFileSync(join(assets, file)));
    });
  }

  async function watch(server: ViteDevServer, root: string): Promise<void> {
    const refresh = () =>
      rebundle?.().then(
        () => server.ws.send({ type: "full-reload" }),
        ({ message }: Error) => {
          config.logger.error(message);
          server.ws.send({ type: "error", err: { message, stack: "", plugin: "portside" } });
        },
      );
    server.watcher.add(root).on("all", (_, file) => {
      if (isSource(file, root, manifest.portside.package)) refresh();
    });
    await refresh();
  }

  return {
    name: "portside",
    config: () => ({
      // A linked bundle must use the app's React, and a pre-bundled one would miss `transform`.
      resolve: { dedupe: ["react", "zustand"] },
      optimizeDeps: { exclude: [manifest.name] },
    }),

    configResolved(resolved) {
      config = resolved;
      if (project) rebundle = createRebundler(command, resolve(config.root, project), folder);
    },

    async configureServer(server) {
      serve(server);
      if (project) await watch(server, resolve(config.root, project));
    },

    async buildStart() {
      if (config.command !== "build") return;
      await rebundle?.();
      if (this.environment?.config.build.ssr ?? config.build.ssr) return;
      for (const name of readdirSync(assets)) {
        const fileName = posix.join(config.build.assetsDir, "portside", name);
        const source = readFileSync(join(assets, name));
        const reference = this.emitFile({ type: "asset", fileName, source });
        // The folder of any one asset, as Vite addresses it for whatever `base` there is.
        address = `import.meta.ROLLUP_FILE_URL_${reference}.replace(/[^/]*$/, "")`;
      }
    },

    transform(code, id, options) {
      if (options?.ssr || resolve(id.replace(/\?.*/, "")) !== join(folder, "index.js")) return;
      return { code: `const PORTSIDE_ASSETS = ${address};\n${code}`, map: { mappings: "" } };
    },
  };
}
