// The one way from a stored text to a current document. Nothing else reads the worker's replies.
import { failure } from "../errors.js";
import type { Failure, Issue } from "../types.js";
import type { Job, Refusal, Reply } from "../worker/protocol.js";
import { type Domain, inspect, inspectEmbedded, type Layers, type Verdict } from "./domain.js";
import { type Emit, startTimer } from "./events.js";
import { get, split } from "./pointers.js";
import { needsOnlyStamp, restamp, restampParts } from "./restamp.js";

export type Engine = (job: Job) => Promise<Reply>;
type Parts = [pointer: string, domain: Domain][];

export interface Request {
  domain: Domain;
  text: string;
  at: string;
  /** Parts to port, in a document that is itself current. */
  parts?: Parts;
  /** Whether to remove what makes the document invalid. */
  salvage?: boolean;
}

/** What happened to one document or part on its way to the current version. */
export interface Upgrade {
  status: "ready";
  fromVersion: number;
  issues: Issue[];
  /** Whether the new text may lack something that the old one held. */
  lossy: boolean;
}

export interface Current extends Upgrade {
  /** This is the given text if nothing changed. */
  text: string;
  layers: Layers;
  /** The outcome for each part that was asked for, by its pointer. */
  parts: Map<string, Upgrade | Failure>;
}

export type Ported = Current | Failure;
export type Port = (request: Request) => Promise<Ported>;

export function createPort(engine: Engine, emit: Emit): Port {
  async function portDocument(request: Request, verdict: Verdict): Promise<Ported> {
    const { domain, text, at, salvage } = request;
    // If a new stamp leaves it invalid, Python says why.
    const restamped = needsOnlyStamp(domain, verdict) && restamp(domain, text, at, verdict.label);
    if (restamped) return current(restamped.text, restamped.layers, verdict.version as number);
    const reply = await engine({ domain: domain.id, text, at, salvage });
    if (reply.status !== "ready") return { ...toFailure(reply), fromVersion: verdict.version };
    const ported = reply.text || text;
    const layers = inspect(domain, ported, at);
    return {
      ...current(ported, layers, reply.fromVersion),
      issues: reply.issues,
      lossy: reply.lossy,
    };
  }

  async function portParts(request: Request, parts: Parts, parent: Current): Promise<void> {
    const { domain, at } = request;
    const named = parts.map(([pointer, { id }]): [string, string] => [id, pointer]);
    const reply = await engine({ domain: domain.id, text: parent.text, at, parts: named });
    if (reply.status !== "ready" && reply.crashed && parts.length > 1) {
      // One of them hung or killed the interpreter. On their own, the others will open.
      for (const part of parts) await portParts(request, [part], parent);
      return;
    }
    for (const [index, [pointer]] of parts.entries()) {
      const outcome = (reply.status === "ready" && reply.parts[index]) || reply;
      parent.parts.set(pointer, outcome.status === "ready" ? outcome : toFailure(outcome));
    }
    parent.text = reply.text || parent.text;
  }

  return async (request) => {
    const { domain, text, at, parts } = request;
    const elapsed = startTimer();
    const unloaded = domain.load && (await domain.load());
    if (unloaded) return unloaded;
    const verdict = inspect(domain, text, at);
    if (verdict.failure) return verdict.failure;
    if (!parts) {
      if (verdict.state === "current") return current(text, verdict, domain.current);
      const ported = await portDocument(request, verdict);
      emit("port", domain, ported, elapsed());
      return ported;
    }
    const parent = restampWherePossible(request, parts, current(text, verdict, domain.current));
    const others = parts.filter(([pointer]) => !parent.parts.has(pointer));
    if (others.length) {
      const restamped = parent.text;
      await portParts(request, others, parent);
      if (parent.text !== restamped) parent.layers = inspect(domain, parent.text, at);
    }
    for (const [pointer, of] of parts) {
      emit("port", of, parent.parts.get(pointer) as Upgrade, elapsed());
    }
    return parent;
  };
}

/** Upgrade the parts that need only a new stamp, and whose result is valid. */
function restampWherePossible({ domain, at }: Request, parts: Parts, parent: Current): Current {
  const judge = ({ document }: Layers, [pointer, of]: Parts[number]) =>
    inspectEmbedded(of, get(document, split(pointer)));
  const simple = parts.filter((part) => needsOnlyStamp(part[1], judge(parent.layers, part)));
  if (!simple.length) return parent;
  const text = restampParts(domain, parent.text, at, simple);
  const layers = inspect(domain, text, at);
  if (layers.state !== "current") return parent;
  const valid = simple.filter((part) => judge(layers, part).state === "current");
  if (valid.length < simple.length) {
    return restampWherePossible({ domain, at, text }, valid, parent);
  }
  const result = current(text, layers, domain.current);
  for (const part of simple) {
    result.parts.set(part[0], lossless(judge(parent.layers, part).version as number));
  }
  return result;
}

function lossless(fromVersion: number): Upgrade {
  return { status: "ready", fromVersion, issues: [], lossy: false };
}

function current(text: string, layers: Layers, fromVersion: number): Current {
  return { ...lossless(fromVersion), text, layers, parts: new Map() };
}

export function toFailure({ status, message, crashed: _, ...fields }: Refusal): Failure {
  return failure(status, message, fields);
}
