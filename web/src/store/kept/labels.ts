// Everything about a kept copy but its text. The label is the name that the text is stored under,
// so that listing and tidying read nothing large.
import { attempt, RESERVED } from "../../storage/web.js";
import type { Copy, Reason } from "../../types.js";

const PREFIX = `${RESERVED}original:`;

export interface Label {
  /** The name of the draft's storage. */
  scope: string;
  key: string;
  /** The fingerprint of the text. */
  print: string;
  size: number;
  savedAt: number;
  signIn: number;
  reason: Reason;
  /** A fingerprint for each thing that the draft lost, and that this copy holds. */
  losses: string[];
  /** The fingerprint of the text that upgrades alone have made of this original. */
  result?: string;
  /** The tab whose save a conflict copy is. */
  tab?: string;
}

export function kindOf({ reason }: Label): Copy["kind"] {
  return ["conflict", "failed-save", "fragment"].includes(reason) ? "conflict" : "original";
}

/** Portside 0.1 wrote the first five fields, and can still list and clear what has more. */
export function toName({ scope, key, print, size, savedAt, ...more }: Label): string {
  const { signIn, reason, losses, result, tab } = more;
  const fields = [scope, key, print, size, savedAt, { signIn, reason, losses, result, tab }];
  return PREFIX + JSON.stringify(fields);
}

export function toLabel(name: string): Label | undefined {
  if (!name.startsWith(PREFIX)) return;
  return attempt(() => {
    const [scope, key, print, size, savedAt, more] = JSON.parse(name.slice(PREFIX.length));
    // Where a label does not say what was lost, the original may be the only copy of something.
    const unknown = { signIn: savedAt, reason: "upgrade", losses: [print] };
    return { scope, key, print, size, savedAt, ...unknown, ...more };
  });
}

export function isFromFirstRelease(name: string): boolean {
  return !name.endsWith("}]");
}

/** What the names of one storage's copies start with, or those of one draft. */
export function prefixOf(scope: string, key?: string): string {
  return `${PREFIX}${JSON.stringify(key === undefined ? [scope] : [scope, key]).slice(0, -1)},`;
}
