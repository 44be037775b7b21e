// What one opened draft's stored text holds, and the app's document may not. Until an original
// holds each of these, replacing the stored text would lose it for good.
import type { Losses } from "../storage/backend.js";
import { fingerprint } from "../storage/web.js";
import type { Reason } from "../types.js";

export interface Loss {
  print: string;
  reason: Reason;
  isKept?: boolean;
}

export function createLosses() {
  const losses = new Set<Loss>();
  return {
    all: () => [...losses],
    unkept: (among: Iterable<Loss> = losses) =>
      [...among].filter((loss) => losses.has(loss) && !loss.isKept),

    /** Until the function that this returns is called, only a text that is kept may be replaced. */
    protect(lost: string, reason: Reason): () => void {
      const loss = { print: fingerprint(lost), reason };
      losses.add(loss);
      return () => losses.delete(loss);
    },

    /** Call this once the text that held them has been replaced. */
    forget(gone: Loss[]): void {
      for (const loss of gone) losses.delete(loss);
    },
  };
}

export function markKept(kept: Loss[]): void {
  for (const loss of kept) loss.isKept = true;
}

export function summary(losses: Loss[]): Losses | undefined {
  const prints = [...new Set(losses.map(({ print }) => print))];
  return losses[0] && { prints, reason: losses[0].reason };
}
