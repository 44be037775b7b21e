// A project's index.js, index.d.ts and large validators.
import { createHash } from "node:crypto";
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
  "loadDomain",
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

/** A smaller validator, of about 3 KB gzipped, costs every page less than one more request would. */
const LARGEST_INLINE = 16_000;

export async function buildClient({ sources, worker, domains, moves }: Request) {
  const validators: Plugin = {
    name: "validators",
    setup(on) {
      on.onResolve({ filter: /^\.\/validators\// }, () => ({ external: true }));
      on.onResolve({ filter: /^validator:/ }, ({ path }) => ({ path, namespace: "validator" }));
      on.onLoad({ filter: /./, namespace: "validator" }, ({ path }) => {
        const domain = domains[Number(path.split(":")[1])] as Request["domains"][number];
        return { contents: domain.validator, resolveDir: sources };
      });
    },
  };
  async function compile(contents: string): Promise<string> {
    const { outputFiles } = await build({
      stdin: { contents, resolveDir: sources },
      plugins: [validators],
      bundle: true,
      format: "esm",
      target: "es2022",
      minify: true,
      write: false,
      logLevel: "silent",
    });
    return outputFiles[0]?.text as string;
  }

  const files: Record<string, string> = {};
  const imports: string[] = [];
  async function describe(
    { id, definition, validator }: Request["domains"][number],
    index: number,
  ) {
    const fields = JSON.stringify(definition);
    // Every app uses the domain of a bundle that has only one.
    const code = domains.length > 1 ? await compile(validator) : "";
    if (code.length <= LARGEST_INLINE) {
      imports[index] = `import validate${index} from "validator:${index}";`;
      return `{ ...${fields}, validate: validate${index} }`;
    }
    // With the hash in its name, a cached index.js never gets another release's validator.
    const name = `validators/${id}-${createHash("sha256").update(code).digest("hex").slice(0, 12)}.js`;
    files[name] = code;
    return `/* @__PURE__ */ onDemand(${fields}, () => import("./${name}"))`;
  }
  const definitions = await Promise.all(domains.map(describe));
  // A bundle without moves does not import their code.
  const plan = moves.length ? `(engine) => planMoves(${JSON.stringify(moves)}, engine)` : "";
  const contents = [
    plan && 'import { planMoves } from "./src/store/moves/moves.ts";',
    'import { createClient } from "./src/client.ts";',
    'import { onDemand } from "./src/porting/on-demand.ts";',
    `export { ${ERRORS} } from "./src/errors.ts";`,
    ...imports,
    `export const { ${EXPORTED} } =`,
    `  /* @__PURE__ */ createClient([${definitions}], ${ASSETS}, ${JSON.stringify(worker)}, ${plan});`,
  ].join("\n");
  return {
    ...files,
    "index.js": await compile(contents),
    "index.d.ts": declarations(domains, EXPORTED),
  };
}
