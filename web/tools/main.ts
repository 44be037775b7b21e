// The steps of `portside bundle` that need Node. Usage: main.js STEP REQUEST.json ANSWER.json
import { readFile, writeFile } from "node:fs/promises";
import process from "node:process"; // The step `run` takes the global away.

const steps: Record<string, () => Promise<(request: never) => unknown>> = {
  compile: async () => (await import("./toolchain.js")).compile,
  glue: async () => (await import("./glue.js")).trimGlue,
  "read-wasm": async () => (await import("./wasm.js")).readWasm,
  "write-wasm": async () => (await import("./wasm.js")).writeWasm,
  "wasm-imports": async () => (await import("./wasm.js")).importedNames,
  run: async () => (await import("./run.js")).run,
  client: async () => (await import("./client.js")).buildClient,
  export: async () => (await import("./exported.js")).exportSchemas,
  compress: async () => (await import("./compress.js")).compress,
};

const [step, request, answer] = process.argv.slice(2) as [string, string, string];
try {
  const perform = await (steps[step] as (typeof steps)[string])();
  const result = await perform(JSON.parse(await readFile(request, "utf8")) as never);
  await writeFile(answer, JSON.stringify(result ?? null));
  process.exit(0);
} catch (error) {
  const message = `${(error as Error).message ?? error}`;
  // Of Python's traceback, only the last place and what was raised there.
  const place = message.lastIndexOf('  File "');
  console.error(message.startsWith("Traceback") ? message.slice(Math.max(place, 0)) : message);
  process.exit(1);
}
