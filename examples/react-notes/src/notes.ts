import { create } from "zustand";
import type { Domains } from "../porters/index.js";
import { persistDraft } from "../porters/zustand.js";

type Stored = Domains["notes"]["state"];
export type Note = Stored["notes"][number];

interface Notes extends Stored {
  add(text: string, colour: Note["colour"]): void;
  edit(id: number, text: string): void;
  remove(id: number): void;
  flip(): void;
}

export const KEY = "notes";

/** It is random, because a counter would repeat the ids of other tabs and of kept copies. */
const newId = () => Math.floor(Math.random() * Number.MAX_SAFE_INTEGER);

export const useNotes = create<Notes>()(
  persistDraft(
    (set) => ({
      notes: [],
      newestFirst: false,
      add: (text, colour) =>
        set(({ notes }) => ({ notes: [...notes, { id: newId(), text, colour }] })),
      edit: (id, text) =>
        set(({ notes }) => ({
          notes: notes.map((note) => (note.id === id ? { ...note, text } : note)),
        })),
      remove: (id) => set(({ notes }) => ({ notes: notes.filter((note) => note.id !== id) })),
      flip: () => set(({ newestFirst }) => ({ newestFirst: !newestFirst })),
    }),
    { domain: "notes", name: KEY },
  ),
);
