// A draft's parts: ported on first use, many in one trip, and written back like their parent.
import { type Domain, inspect, inspectEmbedded, type Layers } from "../porting/domain.js";
import type { Restored } from "../porting/numbers.js";
import { get, type Holder, split } from "../porting/pointers.js";
import type { Upgrade } from "../porting/port.js";
import { createSerializer } from "../porting/serialize.js";
import type { Issue, Part, ReadyDraft, ReadyPart } from "../types.js";
import type { Context } from "./context.js";
import { createFailedParts, textOf } from "./failed-parts.js";
import { revive } from "./revive.js";
import { rolledBackPart } from "./rollback.js";
import type { Slot } from "./slot.js";

type History = Pick<ReadyPart<unknown>, "fromVersion" | "issues" | "persisted">;

/** The draft as it was opened or saved. Write-backs change it, and a save starts a new one. */
export interface Snapshot {
  text: string;
  isRemoved?: boolean;
  /** A parse of our own, since the app changes its document. */
  parsed?: Layers;
  /** What porting said of each part, for later calls that find it current. */
  ported?: Map<string, History>;
}

interface Request {
  snapshot: Snapshot;
  domain: Domain;
  pointer: string;
  resolve(part: Part<unknown>): void;
  /** Call this once it is known that the part's old text needs no more protection. */
  release(): void;
}

interface Parent {
  document: unknown;
  snapshot(): Snapshot;
  accountFor(restored: Restored, part: string): string;
  addIssues(issues: Issue[]): void;
  update(changes: Partial<ReadyDraft>): void;
}

export function createParts(context: Context, slot: Slot, parent: Parent) {
  const { at, replacer } = context;
  let requests: Request[] = [];
  let queue: Promise<unknown> = Promise.resolve();
  const failed = createFailedParts((failedParts) => parent.update({ failedParts }));

  function valueAt(snapshot: Snapshot, pointer: string): unknown {
    snapshot.parsed ??= inspect(context.domain, snapshot.text, at);
    return get(snapshot.parsed.document, split(pointer));
  }

  function ready(
    domain: Domain,
    pointer: string,
    layers: Layers,
    history?: History,
  ): Part<unknown> {
    const revived = revive(context, domain, layers.document);
    if ("error" in revived) return revived;
    const serializer = createSerializer(domain, {
      stored: layers.stored,
      text: layers.quoted,
      replacer,
    });
    return {
      status: "ready",
      ...revived,
      ...(history ?? { fromVersion: domain.current, issues: [], persisted: true }),
      serialize: (data) => parent.accountFor(serializer(data), pointer),
    };
  }

  /** The answer, if it needs no porter. */
  function answer(snapshot: Snapshot, domain: Domain, pointer: string): Part<unknown> | undefined {
    const value = valueAt(snapshot, pointer);
    if (value === undefined || value === null) return { status: "missing" };
    const verdict = inspectEmbedded(domain, structuredClone(value));
    const history = snapshot.ported?.get(pointer);
    return verdict.state === "current" || history
      ? ready(domain, pointer, verdict, history)
      : verdict.failure;
  }

  async function portTogether(snapshot: Snapshot, batch: Request[]): Promise<void> {
    const fresh = batch.filter(({ pointer }) => !snapshot.ported?.has(pointer));
    const parts = [...new Map(fresh.map(({ pointer, domain }) => [pointer, domain]))];
    const result = parts.length
      ? await context.port({ domain: context.domain, text: snapshot.text, at, parts })
      : undefined;
    const outcomeOf = (pointer: string) =>
      result?.status === "ready" ? result.parts.get(pointer) : result;
    // After a save or a removal, this text is no longer the draft's, and writing would undo that.
    const isLatest = () => snapshot === parent.snapshot() && !snapshot.isRemoved;
    const upgrades = new Map<string, Upgrade>();
    for (const { pointer, release } of batch) {
      const outcome = outcomeOf(pointer);
      if (outcome && outcome.status !== "ready") continue;
      if (outcome) upgrades.set(pointer, outcome);
      if (!isLatest()) continue;
      release();
      if (outcome?.lossy) slot.protect(textOf(valueAt(snapshot, pointer)), "lossy-upgrade");
    }
    if (result?.status === "ready") {
      await adopt(snapshot, result.text, result.layers, upgrades, isLatest);
    }
    if (upgrades.size < parts.length && isLatest()) await slot.shelve();
    for (const { domain, pointer, resolve } of batch) {
      const outcome = outcomeOf(pointer);
      const isFailure = outcome && outcome.status !== "ready";
      const part = isFailure ? outcome : (answer(snapshot, domain, pointer) as Part<unknown>);
      // The reviver may fail on a part that has just been ported.
      if (!isFailure && "error" in part) {
        slot.protect(textOf(valueAt(snapshot, pointer)), "failed-part");
      }
      resolve(part);
    }
  }

  /** Make the ported text the snapshot's, and write it back. */
  async function adopt(
    snapshot: Snapshot,
    text: string,
    parsed: Layers,
    upgrades: Map<string, Upgrade>,
    isLatest: () => boolean,
  ): Promise<void> {
    const ported = [...upgrades].map(([part, { fromVersion, issues, lossy }]) => ({
      part,
      fromVersion,
      lossy,
      issues: issues.map((issue) => ({ ...issue, part })),
    }));
    const issues = ported.flatMap((one) => one.issues);
    const before = { ...snapshot };
    const hasChanged = text !== snapshot.text;
    let persisted = !hasChanged;
    if (hasChanged) {
      Object.assign(snapshot, { text, parsed });
      slot.note(
        ported.some(({ lossy }) => lossy),
        issues,
      );
      if (isLatest()) persisted = (await slot.writeBack(text)) === "written";
    }
    snapshot.ported ??= new Map();
    for (const { part, fromVersion, issues } of ported) {
      snapshot.ported.set(part, { fromVersion, issues, persisted });
      showInDocument(part, valueAt(before, part), valueAt(snapshot, part));
    }
    if (!hasChanged) return;
    parent.addIssues(issues);
    parent.update({ persisted: persisted || !isLatest() });
  }

  /** Otherwise the app's next save of `draft.document` would put the old text back. */
  function showInDocument(pointer: string, old: unknown, ported: unknown): void {
    const tokens = split(pointer);
    const holder = get(parent.document, tokens.slice(0, -1)) as Holder;
    if (JSON.stringify(get(parent.document, tokens), replacer) !== JSON.stringify(old)) return;
    const revived = revive(context, context.domain, structuredClone(ported));
    if ("document" in revived) Reflect.set(holder, tokens.at(-1) as string, revived.document);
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

  async function openPart(
    snapshot: Snapshot,
    domain: Domain,
    pointer: string,
  ): Promise<Part<unknown>> {
    const unloaded = domain.load && (await loadValidator(snapshot, domain, pointer));
    if (unloaded) return unloaded;
    const part = answer(snapshot, domain, pointer);
    if (part?.status === "ready" || part?.status === "missing") return part;
    const text = textOf(valueAt(snapshot, pointer));
    // This comes first, since the module may show its defaults and autosave before Python answers.
    const release = slot.protect(text, "failed-part");
    if (!part) {
      return new Promise((resolve) => {
        const isFirst = requests.push({ snapshot, domain, pointer, resolve, release }) === 1;
        if (isFirst) queue = queue.then(flush);
      });
    }
    const earlier = part.status === "too-new" && (await beforeRollback(snapshot, domain, pointer));
    if (!earlier) return slot.shelve().then(() => part);
    release();
    return earlier;
  }

  /** While its validator is on the way, a part is protected like one that waits for Python. */
  async function loadValidator(snapshot: Snapshot, domain: Domain, pointer: string) {
    const value = valueAt(snapshot, pointer) ?? null;
    if (value === null) return void (await domain.load?.());
    const release = slot.protect(textOf(value), "failed-part");
    const failed = await domain.load?.();
    if (!failed && snapshot === parent.snapshot()) release();
    return failed;
  }

  /** A too-new part as this release can open it, if that loses none of its work. */
  async function beforeRollback(snapshot: Snapshot, domain: Domain, pointer: string) {
    const partOf = (text: string) =>
      textOf(valueAt(text === snapshot.text ? snapshot : { text }, pointer));
    const text = await rolledBackPart(context, slot.key, snapshot.text, domain, partOf);
    const ported = text ? await context.port({ domain, text, at: "" }) : undefined;
    if (ported?.status !== "ready") return;
    // The app's next save then stores a part that this release can read without the original.
    const old = valueAt(snapshot, pointer);
    showInDocument(pointer, old, typeof old === "string" ? ported.text : ported.layers.root);
    const { fromVersion, issues, layers } = ported;
    return ready(
      domain,
      pointer,
      { ...layers, quoted: ported.text },
      { fromVersion, issues, persisted: true },
    );
  }

  return {
    async open(id: string, pointer: string): Promise<Part<unknown>> {
      const snapshot = parent.snapshot();
      const part = await openPart(snapshot, context.findDomain(id), pointer);
      if ("error" in part)
        failed.add(
          { pointer, domain: id, status: part.status },
          textOf(valueAt(snapshot, pointer)),
        );
      else failed.remove(pointer);
      return part;
    },

    refuseToReplaceUnread(text: string): void {
      const [before, next] = [parent.snapshot(), { text }];
      failed.refuseToReplaceUnread(
        () => valueAt(before, ""),
        () => valueAt(next, ""),
      );
    },
  };
}
