// What the tests of the adapters call in the page.
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { persist } from "zustand/middleware";
import { createStore as createState } from "zustand/vanilla";
import { showIssues } from "./porters/dialog.js";
import { createStore } from "./porters/index.js";
import { useDraft, useDraftDialogs } from "./porters/react.js";
import { persistDraft } from "./porters/zustand.js";

const root = createRoot(document.querySelector("main"));
const drafts = createStore({ domain: "notes" });
const renders = [];
const opens = [];
const counted = { ...drafts, open: (key) => opens.push(key) && drafts.open(key) };

function Editor({ draftKey }) {
  const state = useDraft(counted, draftKey);
  useDraftDialogs(state);
  window.state = state;
  renders.push({ asked: draftKey, key: state.draft?.key, progress: state.progress });
  return <output>{[state.status, state.draft?.status].join(" ")}</output>;
}

function render(key) {
  root.render(<StrictMode>{key && <Editor draftKey={key} />}</StrictMode>);
}

function notesStore(options) {
  const initializer = (set) => ({
    notes: [],
    newestFirst: false,
    menuOpen: false,
    add: (text) => set(({ notes }) => ({ notes: [...notes, { id: 9, text, colour: "blue" }] })),
  });
  const partialize = ({ notes, newestFirst }) => ({ notes, newestFirst });
  return createState(
    persistDraft(initializer, { domain: "notes", name: "notes", partialize, ...options }),
  );
}

const exposed = { createState, persist, persistDraft, notesStore, showIssues, render };
Object.assign(window, exposed, { renders, opens });
