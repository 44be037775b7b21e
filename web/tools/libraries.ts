// What each schema library accepts, as JSON Schema. Where JSON Schema cannot say a rule, the rule is
// left out: a stored document that the app's library accepts must never be refused.
import { toJsonSchema } from "@valibot/to-json-schema";

// biome-ignore lint/suspicious/noExplicitAny: These are the insides of the app's own libraries.
type Inside = any;
type Json = Record<string, unknown>;

export type ZodCore = Record<string, Inside>;

export interface Converted {
  schema: unknown;
  /** True if the library counts "😀" as two characters, where JSON Schema counts one. */
  countsUtf16: boolean;
}

export function convert(value: Inside, zod: ZodCore | undefined): Converted {
  const vendor = value?.["~standard"]?.vendor;
  if (vendor === "zod") return fromZod(value, zod);
  if (vendor === "valibot") return { schema: fromValibot(value), countsUtf16: true };
  if (vendor === "arktype") return { schema: fromArkType(value), countsUtf16: true };
  if (value?.[TYPEBOX_KIND] || value?.["~kind"]) {
    return { schema: JSON.parse(JSON.stringify(value, typeBoxAsJson)), countsUtf16: true };
  }
  throw new Error("this is not a schema of Zod, Valibot, ArkType or TypeBox");
}

function fromZod(root: Inside, zod: ZodCore | undefined): Converted {
  if (!root._zod || !zod) {
    throw new Error('this is a schema of Zod 3, which has no JSON Schema: import z from "zod/v4"');
  }
  const override = ({ zodSchema, jsonSchema }: { zodSchema: Inside; jsonSchema: Json }) => {
    const { def } = zodSchema._zod;
    const checks: Inside[] = [def, ...(def.checks ?? []).map((check: Inside) => check._zod.def)];
    if (def.type === "catch" || def.coerce || def.in?._zod.def.type === "transform") {
      keepOnly(jsonSchema, ["description", "default"]);
    } else if (checks.slice(0, -1).some(({ check }) => check === "overwrite")) {
      // The checks that follow `trim()` see another value than the stored one.
      if (def.type === "string") keepOnly(jsonSchema, ["description", "type"]);
    } else if (checks.some(({ pattern }) => hasFlags(pattern))) {
      delete jsonSchema.pattern;
      delete jsonSchema.allOf;
    }
    if (def.type === "object" && Array.isArray(jsonSchema.required)) {
      jsonSchema.required = jsonSchema.required.filter((name) => !mayBeAbsent(def.shape[name]));
    }
  };
  const mayBeAbsent = (field: Inside) =>
    accepts(new zod.$ZodObject({ type: "object", shape: { field } }), {});
  const twoCharacters = new zod.$ZodString({ type: "string", checks: [zod._minLength(2)] });
  return {
    schema: zod.toJSONSchema(root, { io: "input", unrepresentable: "any", override }),
    countsUtf16: accepts(twoCharacters, "😀"),
  };
}

const VALIBOT_PARTS = ["item", "items", "rest", "key", "value", "options", "wrapped"];
const KEEPS_THE_VALUE = ["brand", "flavor", "readonly"];

function fromValibot(root: Inside): unknown {
  const copies = new Map<Inside, Inside>();
  // A copy without what the converter would make too strict.
  const copy = (schema: Inside): Inside => {
    if (Array.isArray(schema)) return schema.map(copy);
    if (schema?.kind !== "schema") return schema;
    if ("fallback" in schema) return { type: "optional", wrapped: { type: "any" }, kind: "schema" };
    if (copies.has(schema)) return copies.get(schema);
    // A variant takes the first option that matches, and not the only one.
    const result = { ...schema, type: schema.type === "variant" ? "union" : schema.type };
    copies.set(schema, result);
    for (const part of VALIBOT_PARTS) if (part in schema) result[part] = copy(schema[part]);
    if (schema.getter) result.getter = (input: unknown) => copy(schema.getter(input));
    if (schema.pipe) result.pipe = copy(checksOfInput(schema));
    if (schema.entries) {
      const entries = Object.entries(schema.entries).map(([name, entry]) => [name, copy(entry)]);
      result.entries = Object.fromEntries(entries);
    }
    return result;
  };
  return toJsonSchema(copy(root), {
    target: "draft-2020-12",
    typeMode: "input",
    errorMode: "ignore",
    overrideSchema: ({ valibotSchema, jsonSchema }) => {
      const items: Inside[] | undefined = (valibotSchema as Inside).items;
      const needed = items?.map((item) => item["~standard"] && !accepts(item, undefined));
      return needed && { ...jsonSchema, minItems: needed.lastIndexOf(true) + 1 };
    },
  });
}

/** The items of a Valibot pipe that see the stored value, and that JSON Schema reads alike. */
function checksOfInput(schema: Inside): Inside[] {
  const flat = (item: Inside): Inside[] => item.pipe?.flatMap(flat) ?? [item];
  const items = flat(schema);
  const end = items.findIndex(
    ({ kind, type }) => kind === "transformation" && !KEEPS_THE_VALUE.includes(type),
  );
  return items.slice(0, end < 0 ? undefined : end).filter((item) => !hasFlags(item.requirement));
}

function fromArkType(root: Inside): unknown {
  return root.in.toJsonSchema({ fallback: ({ base }: { base: unknown }) => base });
}

const TYPEBOX_KIND = Symbol.for("TypeBox.Kind");
const JSON_TYPES = ["null", "boolean", "integer", "number", "string", "array", "object"];

/** TypeBox also writes types of JavaScript, such as "Date", for which anything may be stored. */
function typeBoxAsJson(_key: string, value: Inside): unknown {
  const isSchema = value?.[TYPEBOX_KIND] || value?.["~kind"];
  if (!isSchema || typeof value.type !== "string" || JSON_TYPES.includes(value.type)) return value;
  if (value.type !== "RegExp") return {};
  const { source, flags } = value;
  return { type: "string", ...(!hasFlags(new RegExp(source, flags)) && { pattern: source }) };
}

/** A pattern in JSON Schema has no flags, and without these it would match less. */
function hasFlags(pattern: unknown): boolean {
  return pattern instanceof RegExp && /[imsv]/.test(pattern.flags);
}

function accepts(schema: Inside, value: unknown): boolean {
  try {
    const result = schema["~standard"].validate(value);
    result.catch?.(() => {});
    return !result.issues;
  } catch {
    return false;
  }
}

function keepOnly(schema: Json, keywords: string[]): void {
  for (const keyword of Object.keys(schema))
    if (!keywords.includes(keyword)) delete schema[keyword];
}
