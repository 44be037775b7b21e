// A project's index.js and index.d.ts.
import { build, type Plugin } from "esbuild";
import { declarations, ERRORS } from "./declarations.js";

interface Request {
  /** A copy of web/. */
  sources: string;
  /** Stands for the worker's name, which is known later. */
  worker: string;
  domains: { id: string; definition: object; validator: string; types: string }[];
  moves: object[];
}

const EXPORTED = [
  "configure",
  "createStore",
  "currentVersion",
  "onEvent",
  "onProgress",
  "portText",
  "serialize",
];

// webpack would turn import.meta.url into a path on the build machine, so it has a branch of its
// own and drops the last. That one is spelled so that no bundler takes it for a folder to bundle.
const ASSETS = `typeof PORTSIDE_ASSETS === "string" ? PORTSIDE_ASSETS
  : typeof __webpack_public_path__ === "string" ? __webpack_public_path__ + "portside/"
  : String(import.meta.url).replace(/[^/]*([?#].*)?$/, "assets/")`;

export async function buildClient({ sources, worker, domains, moves }: Request) {
  const validators: Plugin = {
    name: "validators",
    setup(on) {
      on.onResolve({ filter: /^validator:/ }, ({ path }) => ({ path, namespace: "validator" }));
      on.onLoad({ filter: /./, namespace: "validator" }, ({ path }) => {
        const domain = domains[Number(path.split(":")[1])] as Request["domains"][number];
        return { contents: domain.validator, resolveDir: sources };
      });
    },
  };
  const definitions = domains.map(
    ({ definition }, index) => `{ ...${JSON.stringify(definition)}, validate: validate${index} }`,
  );
  // A bundle without moves does not import their code.
  const plan = moves.length ? `(engine) => planMoves(${JSON.stringify(moves)}, engine)` : "";
  const contents = [
    plan && 'import { planMoves } from "./src/store/moves/moves.ts";',
    'import { createClient } from "./src/client.ts";',
    `export { ${ERRORS} } from "./src/errors.ts";`,
    ...domains.map((_, index) => `import validate${index} from "validator:${index}";`),
    `export const { ${EXPORTED} } =`,
    `  /* @__PURE__ */ createClient([${definitions}], ${ASSETS}, ${JSON.stringify(worker)}, ${plan});`,
  ].join("\n");
  const [built, types] = await Promise.all([
    build({
      stdin: { contents, resolveDir: sources },
      plugins: [validators],
      bundle: true,
      format: "esm",
      target: "es2022",
      minify: true,
      write: false,
      logLevel: "silent",
    }),
    declarations(domains, EXPORTED),
  ]);
  return { "index.js": built.outputFiles[0]?.text, "index.d.ts": types };
}
