// Compiled against a real bundle. tsc fails where an error that is expected does not come.
import { create, useStore } from "zustand";
import { devtools } from "zustand/middleware";
import { showIssues, showRecovery } from "./porters/dialog.js";
import { createStore, type Domains, portText, SaveError } from "./porters/index.js";
import { useDraft, useDraftDialogs } from "./porters/react.js";
import { persistDraft } from "./porters/zustand.js";

type State = Domains["notes"]["state"];
const state: State = { notes: [{ id: 1, text: "", colour: "blue" }], newestFirst: true };
const drafts = createStore({ domain: "notes" });
const draft = await drafts.open("notes");

// @ts-expect-error: no such domain
createStore({ domain: "note" });
// @ts-expect-error: no such domain
portText("note", "");
// @ts-expect-error: the status is not known yet
draft.document;

if (draft.status === "ready") {
  draft.document.state.notes[0]?.colour satisfies "yellow" | "green" | "blue" | undefined;
  await draft.save({ state }); // `save` writes the stamp.
  showIssues(draft);
  // @ts-expect-error: no such field
  draft.document.state.title;
  // @ts-expect-error: not a colour of the live schema
  await draft.save({ state: { ...state, notes: [{ id: 1, text: "", colour: "pink" }] } });
  // @ts-expect-error: a required field is absent
  await draft.save({ state: { notes: [] } });
  // @ts-expect-error: no such domain
  draft.part("note", "/part");
} else if (draft.status === "missing") {
  await draft.save({ state }).catch((error) => error instanceof SaveError && error.reason);
  // @ts-expect-error: a missing draft has none
  draft.document;
} else {
  draft.error.message satisfies string;
  await showRecovery(drafts, [draft]);
  // @ts-expect-error: a failed open cannot be saved over
  await draft.save({ state });
}

export function useHook() {
  const opening = useDraft(drafts, "notes");
  useDraftDialogs(opening);
  if (opening.status === "loading") opening.progress?.loaded satisfies number | undefined;
  if (opening.status === "ready") opening.draft.save({ state });
  // @ts-expect-error: a failed open cannot be saved over
  if (opening.status === "needs-recovery") opening.draft.save({ state });
}

const options = { domain: "notes", name: "notes" } as const;
const useNotes = create<State & { menu: boolean }>()(
  devtools(
    persistDraft(() => ({ ...state, menu: Boolean(0) }), {
      ...options,
      partialize: ({ notes, newestFirst }) => ({ notes, newestFirst }),
    }),
  ),
);
useNotes.persist.hasHydrated() satisfies boolean;
export const useReason = () =>
  useStore(useNotes.draft).saveError?.reason satisfies string | undefined;

create<State>()(persistDraft(() => state, options));
// @ts-expect-error: the porters give the version
create<State>()(persistDraft(() => state, { ...options, version: 3 }));
// @ts-expect-error: no such domain
create<State>()(persistDraft(() => state, { ...options, domain: "note" }));
// @ts-expect-error: the state is not what the schema describes
create<{ count: number }>()(persistDraft(() => ({ count: 0 }), options));
// @ts-expect-error: nor is what `partialize` gives
create<State>()(persistDraft(() => state, { ...options, partialize: () => ({ count: 0 }) }));
