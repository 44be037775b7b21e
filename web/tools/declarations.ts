// index.d.ts: the client's types, bound to a document type for each live schema.

export function declarations(domains: { id: string; types: string }[], exported: string[]): string {
  return [
    'import type { Client } from "./types.js";',
    `export { ${ERRORS.join(", ")} } from "./errors.js";`,
    'export type { Label, Violation } from "./errors.js";',
    'export type * from "./types.js";',
    ...domains.map(({ types }, index) => `declare namespace Domain${index} {\n${types}}`),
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
