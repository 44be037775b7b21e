// The JavaScript peers, with the porters and rules of shapes.py. Each opens a stored draft.
import { createVersionedEntity, defineVersion } from "verzod";
import { z } from "zod";
import { persist } from "zustand/middleware";
import { createStore } from "zustand/vanilla";

/** Written out for each version, as an app's would be, so that the engine can optimise it. */
function porter(version) {
  const renamed = `({ label${version}: label, ...rest }) => (rest.label${version + 1} = label, rest)`;
  return new Function(
    "doc",
    `return { version: ${version + 1}, items: doc.items.map(${renamed}) }`,
  );
}

/** Only what Pydantic exports for the shapes. */
function toZod(schema, root) {
  const inner = (child) => toZod(child, root);
  if (schema.$ref) return inner(root.$defs[schema.$ref.split("/").at(-1)]);
  if ("const" in schema) return z.literal(schema.const);
  if (schema.enum) return z.enum(schema.enum);
  if (schema.anyOf) return inner(schema.anyOf[0]).nullable();
  if (schema.oneOf) {
    return z.discriminatedUnion(schema.discriminator.propertyName, schema.oneOf.map(inner));
  }
  if (schema.properties) {
    const fields = Object.entries(schema.properties).map(([name, field]) => [name, inner(field)]);
    return z.strictObject(Object.fromEntries(fields));
  }
  let type = {
    object: () => z.record(inner(schema.additionalProperties)),
    array: () => z.array(inner(schema.items)),
    integer: () => z.number().int(),
    number: z.number,
    string: z.string,
    boolean: z.boolean,
  }[schema.type]();
  const least = schema.minimum ?? schema.minLength ?? schema.minItems;
  const most = schema.maximum ?? schema.maxLength;
  if (least !== undefined) type = type.min(least);
  if (most !== undefined) type = type.max(most);
  if ("exclusiveMinimum" in schema) type = type.gt(schema.exclusiveMinimum);
  return schema.pattern ? type.regex(new RegExp(schema.pattern)) : type;
}

export function verzod(schemas, isUnchanged) {
  const step = isUnchanged ? (from) => (doc) => ({ ...doc, version: from + 1 }) : porter;
  const versions = schemas.map((schema, version) =>
    defineVersion({
      initial: !version,
      schema: toZod(schema, schema),
      up: version ? step(version - 1) : undefined,
    }),
  );
  const latestVersion = schemas.length - 1;
  const getVersion = (data) => data.version;
  const entity = createVersionedEntity({ latestVersion, versionMap: versions, getVersion });
  return (key) => {
    const stored = JSON.parse(localStorage.getItem(key));
    const { value } = entity.safeParse(stored);
    if (stored.version < latestVersion) localStorage.setItem(key, JSON.stringify(value));
    return value;
  };
}

/** It validates nothing. */
export function zustand(schemas) {
  const porters = schemas.slice(1).map((_, version) => porter(version));
  const migrate = (state, from) => porters.slice(from).reduce((doc, port) => port(doc), state);
  return (name) =>
    createStore(persist(() => ({}), { name, version: porters.length, migrate })).getState();
}
