// Build what is the same for every project: the tools, the worker, the dialog and the adapters.
// Plain JavaScript, because it is what compiles the TypeScript. It runs in a copy of this folder.
import { build } from "esbuild";
import ts from "typescript";

const shared = { bundle: true, format: "esm", target: "es2022", legalComments: "none" };
const entries = [
  "dialog",
  "react",
  "zustand",
  "redux",
  "sync",
  "superjson",
  "objects",
  "vite",
  "next",
].map((name) => `src/${name}.ts`);

await Promise.all([
  build({
    ...shared,
    entryPoints: ["tools/main.ts"],
    outdir: "built/tools",
    platform: "node",
    packages: "external",
    splitting: true,
  }),
  build({
    ...shared,
    entryPoints: { worker: "src/worker/main.ts" },
    outdir: "built",
    external: ["node:*", "ws"],
    minify: true,
    legalComments: "eof",
  }),
  build({
    ...shared,
    entryPoints: ["src/node/thread.ts"],
    outfile: "built/package/node.cjs",
    platform: "node",
    format: "cjs",
  }),
  build({
    ...shared,
    entryPoints: entries,
    outdir: "built/package",
    packages: "external",
    // An adapter uses the project's own client, and the page's one notice.
    external: ["./index.js", "./dialog.js", "node:*"],
    minify: true,
  }),
]);

const options = {
  declaration: true,
  emitDeclarationOnly: true,
  noCheck: true,
  strict: true,
  outDir: "built/package",
  rootDir: "src",
  module: ts.ModuleKind.ESNext,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  target: ts.ScriptTarget.ES2022,
  types: [],
};
ts.createProgram([...entries, "src/types.ts"], options).emit();
