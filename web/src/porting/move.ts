// Run a move's Python function. The worker takes it as it takes a domain.
import type { Failure } from "../types.js";
import { type Engine, toFailure } from "./port.js";

/** A move as `portside bundle` describes it. A `*` in a key stands for any text. */
export interface Move {
  id: string;
  reads: string[];
  writes: string[];
  consults: string[];
}

/** `texts` are those of `reads` and then of `consults`. Gives those of `writes`. */
export type RunMove = (
  move: Move,
  name: string,
  texts: (string | null)[],
) => Promise<(string | null)[] | Failure>;

export function createRunMove(engine: Engine): RunMove {
  return async ({ id }, name, texts) => {
    const reply = await engine({ domain: id, text: JSON.stringify({ name, texts }), at: "" });
    return reply.status === "ready" ? JSON.parse(reply.text as string) : toFailure(reply);
  };
}
