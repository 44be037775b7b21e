// Tell vite-plugin-pwa which assets to precache.
import { createHash } from "node:crypto";
import { readFileSync, renameSync, rmSync } from "node:fs";
import { basename, dirname, join, posix } from "node:path";
import type { ResolvedConfig } from "vite";

interface Entry {
  url: string;
  revision: null;
  integrity: string;
}

export interface Pwa {
  extendManifestEntries(extend: (entries: Entry[]) => Entry[]): void;
}

export function findPwa(config: ResolvedConfig): Pwa | undefined {
  return config.plugins.find(({ name }) => name === "vite-plugin-pwa")?.api;
}

/** `names` are files in `assets`, which the site serves at `path`. */
export function precache(pwa: Pwa, assets: string, names: string[], path: string): void {
  const ours = names.map((name) => {
    const hash = createHash("sha256").update(readFileSync(join(assets, name)));
    // With the hash, a broken deploy fails to install instead of staying in the cache for good.
    const integrity = `sha256-${hash.digest("base64")}`;
    return { url: posix.join(path, name), revision: null, integrity };
  });
  // In watch mode, the entries of the previous build are still there.
  const isOurs = ({ url }: Entry) => url?.startsWith(`${path}/`);
  pwa.extendManifestEntries((entries) => [...entries.filter((entry) => !isOurs(entry)), ...ours]);
}

/**
 * Workbox scans the finished build, and fails on a file as large as Python. No other plugin can
 * give it a pattern to ignore, but it skips dot folders. The function returned undoes the hiding.
 */
export function hideFromWorkbox(folder: string): () => void {
  const hidden = join(dirname(folder), `.${basename(folder)}`);
  rmSync(hidden, { recursive: true, force: true });
  renameSync(folder, hidden);
  return () => renameSync(hidden, folder);
}
