// The bundle's next.js: it makes a Next.js app serve the assets of the bundle that it is in.
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  rmSync,
  watch,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { readBundle } from "./adapters/bundle.js";

export interface PortsideOptions {
  /** The folder of next.config, if Next is not started in it. */
  root?: string;
}

interface NextConfig {
  basePath?: string;
  compiler?: { define?: Record<string, unknown> };
}

type ConfigFunction<Config> = (phase: string, context: never) => Config | Promise<Config>;

const folder = dirname(fileURLToPath(import.meta.url));
const ASSET_NAME = /-[0-9a-f]{12}\.\w+(\.br|\.gz)?$/;

export default function withPortside<Config extends object>(
  given?: Config | ConfigFunction<Config>,
  { root = "." }: PortsideOptions = {},
): ConfigFunction<Config> {
  return async (phase, context) => {
    const config = (await (typeof given === "function" ? given(phase, context) : given)) as Config;
    const { basePath = "", compiler }: NextConfig = config ?? {};
    const inDevelopment = phase === "phase-development-server";
    // `next start` must go on serving the assets of its build, whatever the bundle is by now.
    if (inDevelopment || phase === "phase-production-build") {
      const target = join(appFolder(root), "public", "portside");
      // An inner `withPortside`, of another bundle, has already put its assets there.
      if (!compiler?.define?.PORTSIDE_ASSETS) removeStale(target);
      publish(target);
      if (inDevelopment) onRebuild(() => publish(target));
    }
    const define = { ...compiler?.define, PORTSIDE_ASSETS: `${basePath}/portside/` };
    return { ...config, compiler: { ...compiler, define } };
  };
}

function onRebuild(listener: () => void): void {
  // A rebuild writes index.js after the assets that it names.
  const watcher = watch(folder, (_, file) => {
    if (file === "index.js" && existsSync(join(folder, file))) listener();
  });
  watcher.unref();
}

function appFolder(root: string): string {
  if (readdirSync(root).some((name) => name.startsWith("next.config."))) return resolve(root);
  throw new Error(
    `Portside cannot find the app's public folder, because ${resolve(root)} has no next.config. Start Next in the app's folder, or give withPortside that folder as \`root\`.`,
  );
}

function assetNames(): string[] {
  const paths = readBundle(folder).files.filter((path) => path.startsWith("assets/"));
  return paths.map((path) => basename(path));
}

function removeStale(target: string): void {
  mkdirSync(target, { recursive: true });
  const current = assetNames();
  for (const name of readdirSync(target)) {
    if (ASSET_NAME.test(name) && !current.includes(name)) rmSync(join(target, name));
  }
}

function publish(target: string): void {
  for (const name of assetNames()) copyFileSync(join(folder, "assets", name), join(target, name));
  writeFileSync(join(target, ".gitignore"), "*\n");
}
