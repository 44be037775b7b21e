// What JavaScript's own tools say: `node oracles.mjs NAME` reads JSON and prints JSON.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";

const require = createRequire(new URL("../../web/package.json", import.meta.url));

function patterns({ sources, texts }) {
  return sources.map((source) => {
    const pattern = new RegExp(source, "uy");
    // A search would also try the middle of a surrogate pair, as V8 does against the standard.
    return texts.map((text) => {
      let index = 0;
      return [...text, ""].some((character) => {
        pattern.lastIndex = index;
        index += character.length;
        return pattern.test(text);
      });
    });
  });
}

function jtd(groups) {
  const Ajv = require("ajv/dist/jtd").default;
  const ajv = new Ajv({ meta: false, validateSchema: false, ownProperties: true });
  return groups.map(([schema, documents]) => {
    const validate = ajv.compile(schema);
    return documents.map((document) => validate(document));
  });
}

function zod(documents) {
  const { z } = require("zod");
  const tree = z.object({
    name: z.string(),
    get children() {
      return z.array(tree);
    },
  });
  const point = z.object({ x: z.number() }).meta({ id: "Point / 2D", description: "A point" });
  const circle = z.object({ kind: z.literal("circle"), x: z.number() });
  const formats = `email uuid uuidv4 guid emoji nanoid cuid cuid2 ulid xid ksuid ipv4 ipv6 cidrv4
    cidrv6 base64 base64url e164 hostname hex mac int int32 uint32 float32 float64 number boolean
    null any unknown never json`.split(/\s+/);
  const types = {
    ...Object.fromEntries(formats.map((name) => [name, z[name]()])),
    datetime: z.iso.datetime(),
    offset: z.iso.datetime({ offset: true, local: true }),
    date: z.iso.date(),
    time: z.iso.time(),
    duration: z.iso.duration(),
    hash: z.hash("md5"),
    html5Email: z.email({ pattern: z.regexes.html5Email }),
    rfc5322Email: z.email({ pattern: z.regexes.rfc5322Email }),
    unicodeEmail: z.email({ pattern: z.regexes.unicodeEmail }),
    affixes: z.string().startsWith("a").endsWith(".com").includes("@"),
    lowercase: z.string().lowercase().min(1).max(5),
    regex: z.string().regex(/^[\w.-]+$/),
    template: z.templateLiteral([z.number(), z.enum(["px", "em"])]),
    range: z.number().gt(0).lte(5),
    step: z.int().multipleOf(5),
    literals: z.literal(["a", 1, true, null]),
    enum: z.enum(["a", "b"]),
    nullable: z.string().nullable(),
    array: z.array(z.int()).min(1).max(2),
    tuple: z.tuple([z.string(), z.number()]),
    rest: z.tuple([z.string()], z.number()),
    optionalItem: z.tuple([z.string(), z.number().optional()]),
    emptyTuple: z.tuple([]),
    record: z.record(z.string().min(2), z.number()),
    enumRecord: z.record(z.enum(["x"]), z.number()),
    partialRecord: z.partialRecord(z.enum(["x", "kind"]), z.number()),
    looseRecord: z.looseRecord(z.string().regex(/^x$/), z.number()),
    strict: z.strictObject({ x: z.number(), kind: z.string().optional() }),
    catchall: z.object({ x: z.number() }).catchall(z.string()),
    defaults: z.object({ x: z.number().default(1) }).readonly(),
    union: z.union([z.string(), point]),
    xor: z.xor([z.int(), z.number().min(2)]),
    discriminated: z.discriminatedUnion("kind", [circle, z.object({ kind: z.literal("dot") })]),
    intersection: z.intersection(point, z.object({ kind: z.string() })),
    reused: z.array(z.union([point, point.describe("Another").nullable()])),
    tree,
    forest: z.array(z.lazy(() => tree)),
  };
  return Object.entries(types).map(([name, type]) => ({
    name,
    input: z.toJSONSchema(type, { io: "input" }),
    others: [
      z.toJSONSchema(type),
      z.toJSONSchema(type, { target: "draft-7", reused: "ref" }),
      z.toJSONSchema(type, { target: "draft-4" }),
    ],
    verdicts: documents.map((document) => type.safeParse(document).success),
  }));
}

/** For each document, true or the first error, from the validators that the page is given. */
function page(groups) {
  const { buildSync } = require("esbuild");
  const resolveDir = fileURLToPath(new URL("../../web", import.meta.url));
  const bundled = { stdin: { contents: 'export * from "./tools/validating.ts"', resolveDir } };
  const [{ text }] = buildSync({
    ...bundled,
    bundle: true,
    globalName: "all",
    write: false,
  }).outputFiles;
  const helpers = new Function(`${text}; return all;`)();
  return groups.map(([source, texts]) => {
    const body = source
      .replace(/^import (\{[^}]*\}) from .*/, "const $1 = helpers;")
      .replace(/^export default/m, "return");
    const validate = new Function("helpers", `"use strict"; ${body}`)(helpers);
    return texts.map((text) => validate(JSON.parse(text)) || validate.errors[0]);
  });
}

const oracle = { patterns, jtd, zod, page }[process.argv[2]];
console.log(JSON.stringify(oracle(JSON.parse(readFileSync(0, "utf8")))));
