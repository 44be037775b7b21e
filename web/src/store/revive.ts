import type { Context } from "./context.js";

/** The app's own form of a stored document, such as one with Dates, if the store has a reviver. */
export function revive({ reviver }: Context, document: unknown): unknown {
  return reviver ? JSON.parse(JSON.stringify(document), reviver) : document;
}
