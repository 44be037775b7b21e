// One opened draft's writes to localStorage. Each save is in the journal until it has landed.
import type { Save, Write, Writer } from "../backend.js";
import type { Codec } from "../encoding.js";
import { fingerprint } from "../web.js";
import { commit, type Journalled } from "./commit.js";
import * as journal from "./journal.js";
import { toSpans } from "./spans.js";

interface Underway extends Write, Journalled {
  next: string | null;
  print?: string;
  hasSpans?: boolean;
}

export function createWriter(key: string, codec: Codec): Writer {
  const underway = new Set<Underway>();

  function record(write: Underway, text: string, body: string, save: Save, merged?: Underway) {
    const { stored, losses, savedAt, signIn } = save;
    const id = journal.newId();
    const earlier = [...underway];
    for (const other of earlier) other.print ??= fingerprint(other.next);
    const content: journal.Content = {
      id,
      lost: 0,
      savedAt,
      signIn,
      bases: [fingerprint(stored), ...earlier.map((other) => other.print as string)],
      supersedes: earlier.flatMap((other) => other.id ?? []),
      keep: !!losses,
      losses,
      body,
    };
    write.id = id;
    // This save holds the earlier ones' edits, so in a full storage it may take their place.
    const holders = [...earlier, ...(merged ? [merged] : [])].filter((other) => other.name);
    const places = holders.flatMap((other) => (other.hasSpans ? [] : (other.name as string)));
    write.name = [journal.nameOf(id, key, false), ...places].find((name) =>
      journal.write(name, content),
    );
    if (!write.name) recordSpans(write, text, content, earlier);
    // Spans are read against the text of the save before them, so that one keeps its entry.
    const replaced = write.hasSpans ? holders.filter((other) => other === merged) : holders;
    for (const other of write.name ? replaced : []) {
      if (other.name !== write.name) journal.drop(other.name as string);
      other.name = undefined;
    }
    write.name ??= merged?.name; // Nothing else would ever drop that entry.
  }

  function recordSpans(write: Underway, text: string, whole: journal.Content, earlier: Underway[]) {
    const base =
      earlier.findLast((other) => other.name)?.next ?? codec.decode(localStorage.getItem(key));
    if (!base) return;
    const name = journal.nameOf(whole.id, key, true);
    const spans = { base: fingerprint(base), result: fingerprint(text) };
    const body = codec.encode(JSON.stringify(toSpans(text, base)));
    if (journal.write(name, { ...whole, spans, body })) {
      Object.assign(write, { name, hasSpans: true });
    }
  }

  return (next, save, merged) => {
    const stored = next === null ? null : codec.encode(next);
    const write: Underway = {
      next,
      async commit(expected, isWanted) {
        const accepts = (found: string | null) => isWanted() && codec.decode(found) === expected;
        if (!(await commit(key, accepts, () => stored, write))) return false;
        underway.delete(write);
        if (write.name) journal.drop(write.name);
        return true;
      },
      abandon() {
        if (!underway.delete(write) || !write.name) return;
        journal.markLost(write.name);
        return journal.entryOf(write.name, write.id as string);
      },
    };
    underway.delete(merged as Underway);
    if (save) record(write, next as string, stored as string, save, merged as Underway | undefined);
    underway.add(write);
    return write;
  };
}
