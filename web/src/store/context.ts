import type { Domain } from "../porting/domain.js";
import type { Port } from "../porting/supervisor.js";
import type { Backend } from "../storage/backend.js";
import type { Notices } from "./notices.js";
import type { Originals } from "./originals.js";

/** What the pieces of one store share. */
export interface Context {
  domain: Domain;
  at: string;
  backend: Backend;
  originals: Originals;
  notices: Notices;
  port: Port;
  /** How often the store has been cleared. */
  clears: number;
  findDomain(id: string): Domain;
  read(key: string): Promise<string | null>;
}
