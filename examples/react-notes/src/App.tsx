import { useEffect, useState } from "react";
import { useStore } from "zustand";
import { useDraftDialogs } from "../porters/react.js";
import { type Note, useNotes } from "./notes.js";

const COLOURS: Note["colour"][] = ["yellow", "green", "blue"];

const WORDS = {
  title: () => "Your notes",
  issues: {
    "colour-replaced": {
      affected: "Some notes had a colour that is gone",
      fallback: "They are yellow now.",
      check: "Check any notes that you told apart by colour.",
    },
  },
};

export function App() {
  const state = useStore(useNotes.draft);
  useDraftDialogs(state, WORDS);
  return (
    <>
      <h1>Notes</h1>
      {state.status === "loading" && state.progress && (
        <label>
          Updating your notes <progress value={state.progress.loaded} max={state.progress.total} />
        </label>
      )}
      {state.status === "needs-recovery" && (
        <p>
          Your notes could not be opened. Nothing has been deleted.{" "}
          <button type="button" onClick={() => state.reopen()}>
            Try again
          </button>
        </p>
      )}
      {state.saveError && (
        <p role="alert">
          Your last change is not saved.{" "}
          {state.saveError.reason === "conflict" && (
            <button type="button" onClick={() => state.reopen()}>
              Load the other tab's notes
            </button>
          )}
        </p>
      )}
      {state.status === "ready" && (
        <>
          <Board />
          <OtherCopies />
        </>
      )}
    </>
  );
}

function Board() {
  const { notes, newestFirst, add, remove, flip } = useNotes();
  const submit = (form: FormData) =>
    add(form.get("text") as string, form.get("colour") as Note["colour"]);
  return (
    <>
      <form action={submit}>
        <input name="text" aria-label="New note" placeholder="New note" required />
        <select name="colour" aria-label="Colour">
          {COLOURS.map((colour) => (
            <option key={colour}>{colour}</option>
          ))}
        </select>
        <button type="submit">Add</button>
        <label>
          <input type="checkbox" checked={newestFirst} onChange={flip} /> Newest first
        </label>
      </form>
      <ul aria-label="Notes">
        {(newestFirst ? [...notes].reverse() : notes).map(({ id, text, colour }) => (
          <li key={id} className={colour}>
            <p>{text}</p>
            <button type="button" aria-label={`Delete ${text}`} onClick={() => remove(id)}>
              ×
            </button>
          </li>
        ))}
      </ul>
    </>
  );
}

/** A copy that the user opened from the dialog is a draft of its own, so it needs a way back. */
function OtherCopies() {
  const { draft, reopen } = useStore(useNotes.draft);
  const [keys, setKeys] = useState<string[]>([]);
  useEffect(() => {
    draft?.store.list().then((all) => setKeys(all.map(({ key }) => key)));
  }, [draft]);
  return keys.map(
    (key, index) =>
      key !== draft?.key && (
        <button type="button" key={key} onClick={() => draft?.store.open(key).then(reopen)}>
          {key === "notes" ? "Back to your notes" : `Open copy ${index}`}
        </button>
      ),
  );
}
