// Finishing the saves that other tabs left in the journal.
import type { Custodian, LeftSave } from "../backend.js";
import type { Codec } from "../encoding.js";
import { isAlive, thisTab } from "../tabs.js";
import { attempt, fingerprint } from "../web.js";
import { reportReplayed } from "./changes.js";
import { commit } from "./commit.js";
import * as journal from "./journal.js";
import { fromSpans, newText, type Span } from "./spans.js";

interface Found extends LeftSave, journal.Address, Omit<journal.Content, "signIn"> {
  text: string;
  isFragment: boolean;
}

export async function replay(key: string, codec: Codec, custodian: Custodian): Promise<void> {
  const read = () => codec.decode(localStorage.getItem(key));

  /** Meanwhile a save may be rejected or deleted, or a later one may take its place. */
  function isPending(save: Found): boolean {
    const now = journal.read(save.name);
    return now?.id === save.id && !now.lost && !custodian.isDeleted(save);
  }

  async function apply(save: Found): Promise<boolean> {
    const replaced = read();
    const fits = (text: string | null) =>
      !save.isFragment && save.bases.includes(fingerprint(text));
    if (save.keep && replaced !== null && fits(replaced)) {
      if (!(await custodian.keepOriginal(save, replaced, save.losses))) return false;
    }
    const accepts = (found: string | null) => {
      const text = codec.decode(found);
      return fits(text) && (!save.keep || text === replaced) && isPending(save);
    };
    // A save that no longer fits in the storage is kept as a copy, and must not fail the open.
    return commit(key, accepts, () => codec.encode(save.text), save).catch((error) =>
      error?.name === "QuotaExceededError" ? false : Promise.reject(error),
    );
  }

  /** Its tab may have been killed just after writing, before other tabs were told to wait. */
  function confirm(save: Found): Promise<boolean> {
    const print = save.spans?.result ?? fingerprint(save.text);
    const isThere = (found: string | null) => fingerprint(codec.decode(found)) === print;
    return commit(key, isThere, () => localStorage.getItem(key), save);
  }

  for (const save of leftSaves(key, codec, read)) {
    let hasLanded = !save.lost && (await apply(save));
    if (hasLanded) reportReplayed(key);
    if (custodian.isDeleted(save)) save.drop();
    // A tab that is alive has its own text, and deals with a rejection itself.
    if (!hasLanded && (await isAlive(save.tab, save.savedAt))) continue;
    hasLanded ||= !save.lost && (await confirm(save));
    if (hasLanded) save.drop();
    else if (save.exists()) {
      journal.markLost(save.name);
      await custodian.keepConflict(save, save.text, save.isFragment);
    }
  }
}

/** All are read before any is applied, because spans need the text that was stored until now. */
function leftSaves(key: string, codec: Codec, readStored: () => string | null): Found[] {
  const found: Found[] = [];
  const addresses = journal.addresses(key).filter(({ tab }) => tab !== thisTab);
  for (const address of addresses.sort((left, right) => left.order - right.order)) {
    const content = journal.read(address.name);
    if (!content) continue;
    let text = codec.decode(content.body) as string;
    let isFragment = false;
    if (content.spans) {
      const spans: Span[] = attempt(() => JSON.parse(text)) ?? [text];
      const known = [readStored(), ...found.map((earlier) => earlier.text).reverse()];
      const base = known.find((candidate) => fingerprint(candidate) === content.spans?.base);
      isFragment = !base;
      text = base ? fromSpans(spans, base) : newText(spans);
    }
    found.push({
      ...content,
      ...address,
      ...journal.entryOf(address.name, content.id),
      signIn: journal.signInOf(content),
      isFirst: content.bases[0] === "",
      text,
      isFragment,
    });
  }
  return found;
}
