import { failure } from "../errors.js";
import type { Domain } from "../porting/domain.js";
import type { Failure } from "../types.js";
import type { Context } from "./context.js";

/** The app's own form of a stored document, such as one with Dates, if the store has a reviver. */
export function revive(
  { reviver }: Context,
  domain: Domain,
  document: unknown,
): { document: unknown } | Failure {
  try {
    return { document: reviver ? JSON.parse(JSON.stringify(document), reviver) : document };
  } catch (cause) {
    const message = `the store's reviver threw ${cause}`;
    const fields = {
      domain: domain.id,
      claimedVersion: null,
      errors: [{ path: "", message }],
      cause,
    };
    return failure("invalid", `${domain.id}: ${message}`, fields);
  }
}
