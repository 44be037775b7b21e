// A live schema as a module for the page: Ajv's precompiled output, which needs no eval.
import { _, Ajv, str } from "ajv";
import standalone from "ajv/dist/standalone/index.js";
import { pattern } from "./equal.js";

const RUNTIME = {
  'require("ajv/dist/runtime/equal").default': "helpers.equal",
  'require("ajv/dist/runtime/ucs2length").default': "helpers.codePoints",
};
const INHERITED = Object.getOwnPropertyNames(Object.prototype);
const regExp = Object.assign((source: string) => pattern(source), { code: "helpers.pattern" });

export function validatorModule(schema: object): string {
  const text = JSON.stringify(schema);
  const ajv = new Ajv({
    code: { source: true, esm: true, regExp },
    strict: false,
    meta: false,
    validateSchema: false,
    // Otherwise every object has the required property "constructor".
    ownProperties: INHERITED.some((name) => text.includes(`"${name}"`)),
    // Unless it loops over them, Ajv misses a required property with an empty name.
    ...(text.includes('""') && { loopRequired: 0 }),
    logger: false,
  });
  // Ajv's own take quadratic time or miss "__proto__", and misjudge large numbers.
  ajv.removeKeyword("uniqueItems").addKeyword({
    keyword: "uniqueItems",
    type: "array",
    error: { message: "must not repeat an item" },
    code: (cxt) => cxt.schema && cxt.fail(_`helpers.repeats(${cxt.data})`),
  });
  ajv.removeKeyword("multipleOf").addKeyword({
    keyword: "multipleOf",
    type: "number",
    error: { message: ({ schemaCode }) => str`must be a multiple of ${schemaCode}` },
    code: (cxt) =>
      cxt.fail(
        Number.isInteger(cxt.schema)
          ? _`${cxt.data} % ${cxt.schemaCode}`
          : _`!helpers.isDecimalMultiple(${cxt.data}, ${cxt.schemaCode})`,
      ),
  });
  let code = standalone(ajv, ajv.compile(schema));
  for (const [required, helper] of Object.entries(RUNTIME))
    code = code.replaceAll(required, helper);
  // In an object literal, as in an enum, the plain key would set the prototype.
  code = code.replace(/(?<=[{,])"__proto__":/g, '["__proto__"]:');
  return `import * as helpers from "./tools/equal.ts";\n${code}`;
}
