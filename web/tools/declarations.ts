// index.d.ts: the client's types, bound to a document type for each live schema.
import { compile } from "json-schema-to-typescript";

export async function declarations(
  domains: { id: string; typeSchema: object }[],
  exported: string[],
): Promise<string> {
  const options = {
    bannerComment: "",
    format: false,
    $refOptions: { resolve: { external: false } },
  };
  const namespaces = await Promise.all(
    domains.map(async ({ typeSchema }, index) => {
      // It throws on some valid schemas, such as one whose enum has a value with a "$ref" key.
      const types = await compile({ ...typeSchema, title: "Document" }, "Document", options).catch(
        () => "export type Document = unknown;\n",
      );
      return `declare namespace Domain${index} {\n${types}}`;
    }),
  );
  return [
    'import type { Client } from "./types.js";',
    `export { ${ERRORS.join(", ")} } from "./errors.js";`,
    'export type { Label, Violation } from "./errors.js";',
    'export type * from "./types.js";',
    ...namespaces,
    "/** The current document of each domain. */",
    "export interface Domains {",
    ...domains.map(({ id }, index) => `  ${JSON.stringify(id)}: Domain${index}.Document;`),
    "}",
    ...exported.map((name) => `export declare const ${name}: Client<Domains>["${name}"];`),
    "",
  ].join("\n");
}

export const ERRORS = [
  "PorterFailedError",
  "PortingError",
  "PortingRefusedError",
  "PortingTooNewError",
  "PortingTooOldError",
  "PortingValidationError",
  "SaveError",
];
