// Schemas for `portside new --from`, in each library. Those in `exact` say only what JSON Schema can,
// so Portside must also refuse what the library refuses.
import { Type as T } from "@sinclair/typebox";
import { Value } from "@sinclair/typebox/value";
import { scope, type } from "arktype";
import * as v from "valibot";
import { z } from "zod";
import * as mini from "zod/mini";

const zodTree = z.object({
  name: z.string(),
  get children() {
    return z.array(zodTree);
  },
});
const valibotTree: v.GenericSchema = v.object({
  name: v.string(),
  children: v.array(v.lazy(() => valibotTree)),
});
const kind = T.Object({ kind: T.String() });

export const exact = {
  zodDefault: z.object({ x: z.number().default(1), kind: z.string().optional() }),
  zodStrict: z.strictObject({ x: z.number() }),
  zodMini: mini.object({ x: mini._default(mini.number(), 1) }),
  zodTransform: z.string().transform((text) => text.length),
  zodLength: z.string().min(2),
  zodUnknown: z.strictObject({ x: z.unknown() }),
  zodCatch: z.object({ x: z.number().catch(0).describe("Mended").optional() }),
  zodTree,
  valibotDefault: v.array(v.optional(v.number(), 1)),
  valibotStrict: v.strictObject({ x: v.number(), kind: v.nullish(v.string()) }),
  valibotLength: v.pipe(v.string(), v.minLength(2)),
  valibotTuple: v.tuple([v.string(), v.optional(v.number())]),
  valibotVariant: v.variant("kind", [
    v.object({ kind: v.literal("circle"), x: v.number() }),
    v.object({ kind: v.picklist(["circle", "dot"]) }),
  ]),
  valibotTree,
  arkDefault: type({ kind: "string", x: "number = 1" }),
  arkStrict: type({ "+": "reject", x: "number > 0" }),
  arkLength: type("string >= 2"),
  arkTuple: type(["string", "number?"]),
  arkTree: scope({ tree: { name: "string", children: "tree[]" } }).export().tree,
  boxTuple: T.Tuple([T.String(), T.Number()]),
  boxLength: T.String({ minLength: 2 }),
  boxRecord: T.Record(T.String(), T.Number()),
  boxClosed: T.Intersect([kind, T.Object({ x: T.Number() })], { unevaluatedProperties: false }),
  boxTree: T.Recursive((tree) => T.Object({ name: T.String(), children: T.Array(tree) })),
};

export const loose = {
  zodPrice: z.number().multipleOf(0.01),
  zodAbsentCatch: z.object({ x: z.number().catch(0) }),
  zodCoerce: z.object({ x: z.coerce.number() }),
  zodPreprocess: z.preprocess(String, z.string()),
  zodFlags: z.string().regex(/^a$/i).startsWith(""),
  zodTrim: z.string().trim().max(1),
  zodBackreference: z.string().regex(/^(a)\1$/),
  zodDate: z.object({ kind: z.string(), x: z.date().optional() }),
  zodRefine: z.number().refine((number) => number > 1),
  valibotFallback: v.object({ x: v.fallback(v.number(), 0) }),
  valibotFlags: v.pipe(v.string(), v.regex(/^a$/i)),
  valibotTrim: v.pipe(v.string(), v.trim(), v.maxLength(1)),
  valibotCheck: v.pipe(
    v.number(),
    v.check((number) => number > 1),
  ),
  valibotDate: v.object({ kind: v.string(), x: v.optional(v.date()) }),
  arkFlags: type(/^a$/i),
  arkMorph: type({ x: "string.numeric.parse" }),
  arkTrim: type("string.trim").to("string <= 1"),
  arkNarrow: type("number").narrow((number) => number > 1),
  arkDate: type({ kind: "string", "x?": "Date" }),
  boxFlags: T.RegExp(/^a$/i),
  boxDate: T.Object({ kind: T.String(), x: T.Optional(T.Date()) }),
  boxUndefined: T.Union([T.String(), T.Undefined()]),
};

// biome-ignore lint/suspicious/noExplicitAny: It is a schema of any of the libraries.
export function accepts(schema: any, document: unknown): boolean {
  const standard = schema["~standard"];
  if (standard) return !standard.validate(document).issues;
  // None of these TypeBox schemas allows null, and its check of an intersection throws on it.
  return document !== null && Value.Check(schema, document);
}
