import { create } from "zustand";
import type { Domains } from "../porters/index.js";
import { persistDraft } from "../porters/zustand.js";

type Stored = Domains["notes"]["state"];
export type Note = Stored["notes"][number];

interface Notes extends Stored {
  add(text: string, colour: Note["colour"]): void;
  remove(id: number): void;
  flip(): void;
}

export const useNotes = create<Notes>()(
  persistDraft(
    (set) => ({
      notes: [],
      newestFirst: false,
      add: (text, colour) =>
        set(({ notes }) => ({
          notes: [...notes, { id: (notes.at(-1)?.id ?? 0) + 1, text, colour }],
        })),
      remove: (id) => set(({ notes }) => ({ notes: notes.filter((note) => note.id !== id) })),
      flip: () => set(({ newestFirst }) => ({ newestFirst: !newestFirst })),
    }),
    { domain: "notes", name: "notes" },
  ),
);
