// Compiled against a real bundle. tsc fails where an error that is expected does not come.
import { combineReducers, configureStore, createSlice } from "@reduxjs/toolkit";
import { del, get, keys, set } from "idb-keyval";
import { persistStore } from "redux-persist";
import superjson from "superjson";
import { create, useStore } from "zustand";
import { devtools } from "zustand/middleware";
import { showIssues, showRecovery } from "./porters/dialog.js";
import { createStore, type Domains, portText, SaveError } from "./porters/index.js";
import { objectStorage } from "./porters/objects.js";
import { useDraft, useDraftDialogs } from "./porters/react.js";
import { persistDraft as persistReduxDraft } from "./porters/redux.js";
import { withSuperjson } from "./porters/superjson.js";
import { syncDraft } from "./porters/sync.js";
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
  if (opening.status === "ready") opening.save(opening.document ?? { state });
  // @ts-expect-error: the status is not known yet
  opening.save({ state });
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

const revived = { ...options, ...withSuperjson(superjson) };
create<{ tags: Set<string> }>()(persistDraft(() => ({ tags: new Set() }), revived));
createStore({
  domain: "notes",
  storage: objectStorage({ name: "db", get, set, remove: del, keys }),
});
syncDraft(drafts, "notes", { read: () => ({ state }), write: (stored) => stored?.state.notes });
// @ts-expect-error: not the domain's document
syncDraft(drafts, "notes", { read: () => ({ count: 0 }), write() {} });

const slice = createSlice({ name: "count", initialState: 0, reducers: {} });
const rootReducer = combineReducers({ count: slice.reducer });
const reducer = persistReduxDraft({ domain: "notes", key: "root" }, rootReducer);
const store = configureStore({ reducer });
persistStore(store);
store.getState().count satisfies number;
store.getState()._persist.rehydrated satisfies boolean;
export const useRedux = () => useDraftDialogs(reducer.draft.getState());
// @ts-expect-error: the porters give the version
persistReduxDraft({ domain: "notes", key: "root", version: 1 }, rootReducer);
