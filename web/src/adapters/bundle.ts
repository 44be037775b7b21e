// What the build plugins read of the bundle that they are in.
import { readFileSync } from "node:fs";
import { join } from "node:path";

export interface Bundle {
  /** The npm package's name. */
  name: string;
  /** The porter package's name. */
  package: string;
  /** The assets that the first old draft downloads. */
  firstPort: string[];
  /** Every file that `portside bundle` wrote, from the bundle's folder. */
  files: string[];
}

/** Read it again after each rebuild, which renames assets. */
export function readBundle(folder: string): Bundle {
  const { name, portside } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  return { name, ...portside };
}
