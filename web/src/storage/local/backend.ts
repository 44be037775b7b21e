// localStorage: compare-and-swap across tabs, with a journal for saves that have not landed yet.
import type { Backend } from "../backend.js";
import { type Codec, encoded } from "../encoding.js";
import { idbShelf, wasShelfUsed } from "../shelf.js";
import { thisTab } from "../tabs.js";
import { webPlace, webStorage } from "../web.js";
import { subscribe } from "./changes.js";
import * as journal from "./journal.js";
import { exclusively, hint } from "./mutex.js";
import { replay } from "./replay.js";
import { createWriter } from "./writer.js";

export function localBackend(codec: Codec): Backend {
  const marks = webPlace("localStorage");
  const notes = encoded(marks, codec);
  return {
    storage: encoded(webStorage("localStorage"), codec),
    scope: "localStorage",
    shelves: [encoded(idbShelf(), codec), notes],
    notes,
    marks,
    hint,
    mayHoldCopies: wasShelfUsed,
    writer: (key) => createWriter(key, codec),
    subscribe,
    journal: {
      replay: (key, custodian) => replay(key, codec, custodian),
      leansOnStored: (key) =>
        journal.addresses(key).some(({ hasSpans, tab }) => hasSpans && tab !== thisTab),
      catchUp: () => exclusively(() => true),
      lacks: (key) => marks.getItem(key) === null,
      keys: () => journal.addresses().map(({ key }) => key),
      forget(matches) {
        for (const { name, key } of journal.addresses()) {
          const content = journal.read(name);
          if (matches(key, content ? journal.signInOf(content) : 0)) journal.drop(name);
        }
      },
    },
  };
}
