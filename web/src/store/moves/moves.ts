// The way in to moves. Only a bundle that has some imports this file, so the others lack its code.
import { asSaveError } from "../../errors.js";
import { createRunMove, type Move } from "../../porting/move.js";
import type { Engine } from "../../porting/port.js";
import type { Backend } from "../../storage/backend.js";
import type { Context } from "../context.js";
import { createCopies } from "../kept/copies.js";
import { createMover, type Stranded } from "./mover.js";
import { createOldKeys } from "./old-keys.js";
import { createRoutes } from "./routes.js";

/** What all the stores of one bundle know about its moves. */
export interface MovePlan {
  /** The keys that an old key moves to. Any other key has none. */
  successors(key: string): string[];
  addTo(context: Context): Context;
}

/** What one store does about them. */
export interface Moves {
  /** Run the moves to this key that are due. Gives what could not be stored under it. */
  run(key: string): Promise<Stranded | undefined>;
  /** The keys that may have something under an old key. */
  keys(): Promise<string[]>;
  /** Whether `run` would bring this key something. It needs no Python. */
  waits(key: string): Promise<boolean>;
  /** Call this when the user deletes a draft, so that it does not come back from an old key. */
  forget(key: string): Promise<void>;
}

export function planMoves(moves: Move[], engine: Engine): MovePlan {
  const routes = createRoutes(moves);
  return {
    successors: routes.successors,
    addTo(plain) {
      const backend = makingRoom(plain.backend, () => oldKeys.makeRoom());
      // A move also keeps copies under old keys, and under the keys of other stores.
      const isMoved = (key: string) => routes.to(key).length + routes.from(key).length > 0;
      const inner = { ...plain, backend, copies: createCopies(backend, plain.deletions, isMoved) };
      const oldKeys = createOldKeys(inner, routes);
      const run = createMover(inner, routes, oldKeys, createRunMove(engine));
      const { keys, waits, forget } = oldKeys;
      return { ...plain, backend, moves: { run, keys, waits, forget } };
    },
  };
}

/** Old keys are left only while there is room, so no write may fail because of them. */
function makingRoom(backend: Backend, makeRoom: () => Promise<unknown>): Backend {
  let underway: Promise<unknown> | undefined;
  function writer(key: string): ReturnType<Backend["writer"]> {
    const prepare = backend.writer(key);
    return (...asked) => {
      const write = prepare(...asked);
      const { commit } = write;
      write.commit = (...conditions) =>
        commit(...conditions).catch(async (error) => {
          if (asSaveError(error).reason !== "quota") throw error;
          // Writes that fail together share one search. One that began earlier may have missed room.
          await underway;
          underway ??= makeRoom().finally(() => {
            underway = undefined;
          });
          await underway;
          return commit(...conditions);
        });
      return write;
    };
  }
  return { ...backend, writer };
}
