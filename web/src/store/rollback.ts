// Opening a draft that a newer release stored, where that loses nothing. The stored text stays
// as it is until the user edits, so that tabs of the two releases do not undo each other's work.
import { type Addition, usesAdditionAfter } from "../porting/additions.js";
import { type Domain, inspect } from "../porting/domain.js";
import { restamp } from "../porting/restamp.js";
import { readStamp, type Stamp } from "../porting/stamps.js";
import { fingerprint, RESERVED, succeeds } from "../storage/web.js";
import type { Context } from "./context.js";

const NOTES = `${RESERVED}unchanged`;
const MOST_NOTES = 100;

/** What a release tells earlier ones: from `unchangedFrom` to `current`, no step changes data. */
interface Note {
  id: string;
  stamp: Stamp;
  current: number;
  unchangedFrom: number;
  additions: Addition[];
}

async function readNotes({ backend }: Context): Promise<Note[]> {
  try {
    return [...JSON.parse((await backend.notes.getItem(NOTES)) ?? "[]")];
  } catch {
    return [];
  }
}

/** Call before each write. The app may have emptied the storage since the last one. */
export async function leaveRollbackNotes(context: Context): Promise<void> {
  const ours = context.domains.filter(({ unchangedFrom, current }) => unchangedFrom < current);
  // Asking the app's own storage on every save could cost a request, so there it is done once.
  if (!ours.length || context.started.has(NOTES)) return;
  const notes = await readNotes(context);
  const missing = ours
    .filter(
      (domain) => !notes.some(({ id, current }) => id === domain.id && current === domain.current),
    )
    .map(({ id, stamp, current, unchangedFrom, additions = [] }) => ({
      id,
      stamp,
      current,
      unchangedFrom,
      additions,
    }));
  if (!missing.length) {
    if (context.backend.isTheApps) context.started.set(NOTES, Promise.resolve());
    return;
  }
  const kept = [...notes.slice(-MOST_NOTES), ...missing];
  await succeeds(() => context.backend.notes.setItem(NOTES, JSON.stringify(kept)));
}

/** A too-new text with this release's stamp, if the steps since left it as it was. */
async function asCurrent(
  context: Context,
  domain: Domain,
  text: string,
  at: string,
): Promise<string | undefined> {
  const { stored } = inspect(domain, text, at);
  for (const note of await readNotes(context)) {
    if (note.id !== domain.id || note.unchangedFrom > domain.current) continue;
    const { version, label, document } = readStamp(note.stamp, stored);
    if (version === undefined || version > note.current) continue;
    if (usesAdditionAfter(domain.current, note.additions, document)) return;
    return restamp(domain, text, at, label, note.stamp)?.text;
  }
}

/** The text, and then each kept original that upgrades alone turned into the one before. */
async function* uneditedTexts({ backend, copies }: Context, key: string, text: string) {
  yield text;
  const originals = backend.mayHoldCopies() ? await copies.list(key).catch(() => []) : [];
  for (let print = fingerprint(text); ; ) {
    const index = originals.findIndex(({ result }) => result === print);
    const earlier = index >= 0 && (await originals.splice(index, 1)[0]?.read());
    if (!earlier) return;
    yield earlier;
    print = fingerprint(earlier);
  }
}

/** The text to open in place of a too-new draft, if there is one that holds all of its work. */
export async function rolledBack(context: Context, key: string, text: string) {
  for await (const candidate of uneditedTexts(context, key, text)) {
    const usable = await ifUsable(context, context.domain, candidate, context.at);
    if (usable) return usable;
  }
}

/** The same for a too-new part. `partOf` finds the part's text in a text of the draft. */
export async function rolledBackPart(
  context: Context,
  key: string,
  text: string,
  domain: Domain,
  partOf: (text: string) => string | undefined,
) {
  for await (const candidate of uneditedTexts(context, key, text)) {
    const part = partOf(candidate);
    const usable = part && (await ifUsable(context, domain, part, ""));
    if (usable) return usable;
  }
}

async function ifUsable(context: Context, domain: Domain, text: string, at: string) {
  return inspect(domain, text, at).state === "too-new"
    ? asCurrent(context, domain, text, at)
    : text;
}
