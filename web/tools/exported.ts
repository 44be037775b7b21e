// The JSON Schema of a Zod, Valibot, ArkType or TypeBox schema, straight from the app's module.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { type Converted, convert, type ZodCore } from "./libraries.js";

interface Source {
  file: string;
  name: string;
}

interface Loaded {
  app: Record<string, unknown>;
  zod: ZodCore | undefined;
}

// A module that holds a schema may also import these, which only a bundler for the page can read.
const ASSETS = [".css", ".scss", ".svg", ".png", ".jpg", ".gif", ".webp", ".woff2"];
const REQUIRE = `import { createRequire as portsideRequire } from "node:module";
const require = portsideRequire(import.meta.url);`;

export async function exportSchemas(sources: Source[]): Promise<Converted[]> {
  const modules = new Map<string, Loaded>();
  const schemas = [];
  for (const { file, name } of sources) {
    try {
      const loaded = modules.get(file) ?? (await load(file));
      modules.set(file, loaded);
      if (!(name in loaded.app)) {
        throw new Error(`there is no such value among its exports: ${Object.keys(loaded.app)}`);
      }
      schemas.push(convert(loaded.app[name], loaded.zod));
    } catch (error) {
      throw new Error(`${file}#${name}: ${(error as Error).message ?? error}`);
    }
  }
  return schemas;
}

/** Bundled first, because Node reads neither TypeScript nor the `paths` of a tsconfig.json. */
async function load(file: string): Promise<Loaded> {
  const folder = await mkdtemp(join(tmpdir(), "portside-"));
  const outfile = join(folder, "app.mjs");
  // A Zod schema is converted by the app's own copy of Zod, if it has one.
  const contents = `export * as app from ${JSON.stringify(file)};
    export const zod = await import("zod/v4/core").catch(() => undefined);`;
  try {
    await build({
      stdin: { contents, resolveDir: dirname(file) },
      outfile,
      bundle: true,
      format: "esm",
      platform: "node",
      banner: { js: REQUIRE },
      define: { "import.meta.env": "{}" },
      loader: Object.fromEntries(ASSETS.map((extension) => [extension, "empty"])),
      logLevel: "silent",
    });
    return await import(pathToFileURL(outfile).href).catch((error) => {
      throw new Error(`running it threw ${error}. Keep the schema in a module that needs no page`);
    });
  } finally {
    await rm(folder, { recursive: true });
  }
}
