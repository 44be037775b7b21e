// What the adapters see of a bundle's index.js. The real one is made by web/tools/client.ts.
import type { Client } from "./types.js";

export type Domains = Record<string, { state: unknown }>;
export const createStore: Client<Domains>["createStore"];
export const currentVersion: Client<Domains>["currentVersion"];
export const onProgress: Client<Domains>["onProgress"];
