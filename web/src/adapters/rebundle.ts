// Run `portside bundle` for the Vite plugin.
import { execFile } from "node:child_process";
import { isAbsolute, relative, sep } from "node:path";

/** Runs take turns, and changes that come during one share the next. */
export function createRebundler(command: string[], project: string, out: string) {
  const [program = "portside", ...leading] = command;
  const words = [...leading, "bundle", `--project=${project}`, `--out=${out}`];
  let running: Promise<unknown> = Promise.resolve();
  let queued: Promise<void> | undefined;

  const run = () =>
    new Promise<void>((resolve, reject) => {
      queued = undefined;
      execFile(program, words, { maxBuffer: Infinity }, (error, _, stderr) => {
        if (!error) return resolve();
        const absent = `There is no \`${program}\` to rebundle with. Activate the Python environment that has Portside, or give the plugin its \`command\`.`;
        reject(new Error(error.code === "ENOENT" ? absent : stderr.trim() || error.message));
      });
    });

  return (): Promise<void> => {
    queued ??= running.then(run);
    running = queued.catch(() => {});
    return queued;
  };
}

/** Whether a bundle is made from this file. `name` is the porter package's. */
export function isSource(file: string, project: string, name: string): boolean {
  const path = relative(project, file);
  const parts = path.split(sep);
  if (isAbsolute(path) || parts.some((part) => /^\.|^__pycache__$|~$/.test(part))) return false;
  const folder = `${name.replaceAll(".", "/")}/`;
  const starts = ["pyproject.toml", "wheels/", folder, `src/${folder}`];
  return starts.some((start) => parts.join("/").startsWith(start));
}
