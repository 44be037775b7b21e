import type { Domain } from "../porting/domain.js";
import type { Emit } from "../porting/events.js";
import type { Port } from "../porting/port.js";
import type { Backend } from "../storage/backend.js";
import type { StoreOptions } from "../types.js";
import { type Copies, createCopies } from "./kept/copies.js";
import { createDeletions, type Deletions } from "./kept/deletions.js";
import { createNotices, type Notices } from "./kept/notices.js";
import { matcher } from "./keys.js";
import type { MovePlan, Moves } from "./moves/moves.js";

/** What all the stores of one bundle share. */
export interface Bundle {
  domains: Domain[];
  findDomain(id: string): Domain;
  port: Port;
  emit: Emit;
  movePlan?: MovePlan;
}

/** What the pieces of one store share. */
export interface Context extends Bundle, Pick<StoreOptions, "keys" | "replacer" | "reviver"> {
  domain: Domain;
  at: string;
  backend: Backend;
  deletions: Deletions;
  copies: Copies;
  notices: Notices;
  moves?: Moves;
  owns(key: string): boolean;
  /** Work that this store does only once, such as a deletion, by a name for it. */
  started: Map<string, Promise<unknown>>;
}

export function createContext(bundle: Bundle, backend: Backend, options: StoreOptions): Context {
  const { keys, at = "", replacer, reviver } = options;
  const domain = bundle.findDomain(options.domain);
  const { movePlan } = bundle;
  const matches = matcher(keys);
  // What an old key holds is no draft yet. Porting it as one could run a step for a second time.
  const owns = (key: string) => matches(key) && !movePlan?.successors(key).length;
  const deletions = createDeletions(backend, domain.id, movePlan?.successors);
  const context: Context = {
    ...bundle,
    domain,
    keys,
    at,
    replacer,
    reviver,
    backend,
    owns,
    deletions,
    copies: createCopies(backend, deletions, keys && owns),
    notices: createNotices(backend),
    started: new Map(),
  };
  return movePlan?.addTo(context) ?? context;
}
