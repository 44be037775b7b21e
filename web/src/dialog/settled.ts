// The conflict copies that the user has dealt with on this page. An open draft goes on listing them.
import type { Copy } from "../types.js";
import type { Choice } from "./outcomes.js";

/** What the user chose, by the copy's id. */
export const settledCopies = new Map<string, Choice>();

export function unsettled(copies: Copy[]): Copy[] {
  return copies.filter(({ id }) => !settledCopies.has(id));
}
