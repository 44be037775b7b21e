// What the tests of the adapters call in the page.
import { StrictMode, useState } from "react";
import { createRoot } from "react-dom/client";
import { useStore } from "zustand";
import { persist } from "zustand/middleware";
import { createStore as createState } from "zustand/vanilla";
import { showIssues } from "./porters/dialog.js";
import { createStore } from "./porters/index.js";
import { useDraft, useDraftDialogs } from "./porters/react.js";
import { persistDraft } from "./porters/zustand.js";

const root = createRoot(document.querySelector("main"));
const drafts = createStore({ domain: "notes", keys: /^(notes|old|new|none)$/ });
const wrapped = createStore({ domain: "notes", keys: /^wrapped$/, at: "/document" });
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

const blank = { state: { notes: [], newestFirst: false } };
const note = (text) => ({ id: 9, text, colour: "blue" });

/** The first note can be edited. The new note's field is not saved until Enter. */
function Board({ value, onChange }) {
  const { notes } = value.state;
  const change = (next) => onChange({ ...value, state: { ...value.state, notes: next } });
  function submit(event) {
    event.preventDefault();
    change([...notes, note(event.target.text.value)]);
    event.target.reset();
  }
  return (
    <form onSubmit={submit}>
      <input name="text" aria-label="New" />
      <textarea
        aria-label="First"
        value={notes[0]?.text ?? ""}
        onChange={({ target }) => change([note(target.value), ...notes.slice(1)])}
      />
      <output>{notes.map(({ text }) => text).join()}</output>
    </form>
  );
}

function OwnState({ initial, onSave }) {
  const [value, setValue] = useState(initial);
  function change(next) {
    setValue(next);
    onSave(next).catch(() => {});
  }
  return <Board value={value} onChange={change} />;
}

function useShown(state) {
  useDraftDialogs(state);
  window.state = state;
  return state;
}

const apps = {
  useDraft() {
    const { status, document, save } = useShown(useDraft(drafts, "notes"));
    return status === "ready" && <Board value={document ?? blank} onChange={save} />;
  },
  wrapped() {
    useShown(useDraft(wrapped, "wrapped"));
  },
  ownState() {
    const { status, draft } = useShown(useDraft(drafts, "notes"));
    return status === "ready" && <OwnState initial={draft.document ?? blank} onSave={draft.save} />;
  },
  zustand() {
    const { status } = useShown(useStore(window.store.draft));
    const value = { state: useStore(window.store) };
    const change = ({ state }) => window.store.setState(state);
    return status === "ready" && <Board value={value} onChange={change} />;
  },
};

function renderApp(name, options) {
  const App = apps[name];
  if (name === "zustand") window.store = notesStore(options);
  root.render(
    <StrictMode>
      <App />
    </StrictMode>,
  );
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
// React renders in a later task, and a test may look at `state` before that.
Object.assign(window, exposed, { renders, opens, renderApp, drafts, state: {} });
