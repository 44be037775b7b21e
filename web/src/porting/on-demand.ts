// A domain whose validator is so large that only the pages which use the domain should fetch it.
import { failure } from "../errors.js";
import type { Domain } from "./domain.js";

export function onDemand(
  definition: Omit<Domain, "validate">,
  importValidator: () => Promise<{ default: Domain["validate"] }>,
): Domain {
  const { id } = definition;
  const domain: Domain = {
    ...definition,
    validate: () => false,
    async load() {
      try {
        domain.validate = (await importValidator()).default;
        domain.load = undefined;
      } catch (cause) {
        const message = `The validator of ${id} did not load: ${cause}`;
        return failure("runtime-unavailable", message, { domain: id, cause });
      }
    },
  };
  return domain;
}
