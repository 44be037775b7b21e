// A draft's parts: ported on first use, many in one trip, and written back like their parent.
import { inspect, inspectEmbedded, type Layers, serialize } from "../porting/domain.js";
import { get, type Holder, split } from "../porting/pointers.js";
import { toFailure } from "../porting/supervisor.js";
import type { Issue, Part } from "../types.js";
import type { Outcome } from "../worker/protocol.js";
import type { Context } from "./context.js";
import type { Slot } from "./slot.js";

/** The draft as it was opened or saved. Write-backs change it, and a save starts a new one. */
export interface Snapshot {
  text: string;
  removed?: boolean;
  /** A parse of our own, since the app changes its document. */
  parsed?: Layers;
  /** What porting said of each part, for later calls that find it current. */
  ported?: Map<string, { fromVersion: number; issues: Issue[]; persisted: boolean }>;
}

interface Request {
  snapshot: Snapshot;
  domain: string;
  pointer: string;
  resolve(part: Part<unknown>): void;
  /** Call once the part is ported, when the write-back takes over its protection. */
  release(): void;
}

interface Parent {
  document: unknown;
  snapshot(): Snapshot;
  update(issues: Issue[], persisted: boolean): void;
}

export function createParts(context: Context, slot: Slot, parent: Parent) {
  let requests: Request[] = [];
  let queue = Promise.resolve();

  function valueAt(snapshot: Snapshot, pointer: string): unknown {
    snapshot.parsed ??= inspect(context.domain, snapshot.text, context.at);
    return get(snapshot.parsed.document, split(pointer));
  }

  /** The answer, if it needs no porter. */
  function answer(snapshot: Snapshot, id: string, pointer: string): Part<unknown> | undefined {
    const domain = context.findDomain(id);
    const value = valueAt(snapshot, pointer);
    if (value === undefined || value === null) return { status: "missing" };
    const verdict = inspectEmbedded(domain, structuredClone(value));
    const ported = snapshot.ported?.get(pointer);
    if (verdict.state !== "current" && !ported) return verdict.failure;
    const { document, stored } = verdict;
    return {
      status: "ready",
      document,
      ...(ported ?? { fromVersion: domain.current, issues: [], persisted: true }),
      serialize: (data) => serialize(domain, data, "", { stored }),
    };
  }

  async function portTogether(snapshot: Snapshot, batch: Request[]): Promise<void> {
    const parts = [...new Map(batch.map(({ domain, pointer }) => [pointer, domain]))]
      .filter(([pointer]) => !snapshot.ported?.has(pointer))
      .map(([pointer, domain]): [string, string] => [domain, pointer]);
    const outcomes = new Map<string, Outcome>();
    if (parts.length) {
      const { domain, at } = context;
      const reply = await context.port({ domain: domain.id, text: snapshot.text, at, parts });
      if (reply.status !== "ready" && reply.crashed && parts.length > 1) {
        // One hung or killed the interpreter. Alone, the others will open.
        for (const request of batch) await portTogether(snapshot, [request]);
        return;
      }
      for (const [index, [, pointer]] of parts.entries()) {
        outcomes.set(pointer, reply.status === "ready" ? (reply.parts[index] as Outcome) : reply);
      }
      for (const { pointer, release } of batch) {
        if (outcomes.get(pointer)?.status === "ready" && snapshot === parent.snapshot()) release();
      }
      await adopt(snapshot, (reply.status === "ready" && reply.text) || snapshot.text, outcomes);
    }
    for (const { domain, pointer, resolve } of batch) {
      const outcome = outcomes.get(pointer);
      const failed = outcome && outcome.status !== "ready" && toFailure(outcome);
      resolve(failed || (answer(snapshot, domain, pointer) as Part<unknown>));
    }
  }

  async function adopt(snapshot: Snapshot, text: string, outcomes: Map<string, Outcome>) {
    const ported = [...outcomes].flatMap(([part, outcome]) =>
      outcome.status === "ready"
        ? [{ ...outcome, part, issues: outcome.issues.map((issue) => ({ ...issue, part })) }]
        : [],
    );
    const issues = ported.flatMap((outcome) => outcome.issues);
    const before = { ...snapshot };
    const changed = text !== snapshot.text;
    // After a save or a removal, this text is no longer the draft's, and writing would undo that.
    const latest = () => snapshot === parent.snapshot() && !snapshot.removed;
    let persisted = !changed;
    if (changed) {
      Object.assign(snapshot, { text, parsed: undefined });
      const lossy = ported.some((outcome) => outcome.lossy);
      if (latest()) persisted = (await slot.writeBack(text, lossy, issues)) === "written";
      else slot.note(lossy, issues);
    }
    if (ported.length < outcomes.size && latest()) await slot.shelve();
    snapshot.ported ??= new Map();
    for (const { part, fromVersion, issues } of ported) {
      snapshot.ported.set(part, { fromVersion, issues, persisted });
      showInDocument(part, valueAt(before, part), valueAt(snapshot, part));
    }
    if (changed) parent.update(issues, persisted || !latest());
  }

  /** Otherwise the app's next save of `draft.document` would put the old text back. */
  function showInDocument(pointer: string, old: unknown, ported: unknown): void {
    const tokens = split(pointer);
    const holder = get(parent.document, tokens.slice(0, -1)) as Holder;
    if (JSON.stringify(get(parent.document, tokens)) !== JSON.stringify(old)) return;
    Reflect.set(holder, tokens.at(-1) as string, structuredClone(ported));
  }

  async function flush(): Promise<void> {
    const batch = requests;
    requests = [];
    for (const snapshot of new Set(batch.map((request) => request.snapshot))) {
      await portTogether(
        snapshot,
        batch.filter((request) => request.snapshot === snapshot),
      );
    }
  }

  return async (domain: string, pointer: string): Promise<Part<unknown>> => {
    const snapshot = parent.snapshot();
    const part = answer(snapshot, domain, pointer);
    if (part?.status === "ready" || part?.status === "missing") return part;
    // At once: the module may show its defaults, and autosave run, before Python has answered.
    const release = slot.protect();
    if (part) return slot.shelve().then(() => part);
    return new Promise((resolve) => {
      if (requests.push({ snapshot, domain, pointer, resolve, release }) === 1)
        queue = queue.then(flush);
    });
  };
}
