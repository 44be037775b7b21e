import { useStore } from "zustand";
import { showCopies } from "../porters/dialog.js";
import { useDraftDialogs } from "../porters/react.js";
import { Board } from "./Board.js";
import { KEY, useNotes } from "./notes.js";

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
  const { draft, reopen } = state;
  // This shows the recovery dialog, and the notice for an upgrade or a failed save.
  useDraftDialogs(state, WORDS);

  const backToNotes = () => draft?.store.open(KEY).then(reopen);

  async function reviewCopies() {
    if (!draft) return;
    const outcome = await showCopies(draft.store, KEY, WORDS);
    if (outcome.draft) reopen(outcome.draft);
    // The user may have discarded the copy that they were in.
    else if ("isDeleted" in draft && draft.isDeleted()) reopen();
  }

  return (
    <>
      <header>
        <h1>Notes</h1>
        <button type="button" disabled={!draft} onClick={reviewCopies}>
          Copies
        </button>
      </header>
      {draft && draft.key !== KEY && (
        <p className="banner">
          This is a copy. Changes here leave your notes as they are.
          <button type="button" onClick={backToNotes}>
            Back to your notes
          </button>
        </p>
      )}
      {state.status === "loading" && state.progress && <Updating {...state.progress} />}
      {state.status === "needs-recovery" && (
        <p className="banner">
          Your notes could not be opened. Nothing has been deleted.
          <button type="button" onClick={() => reopen()}>
            Try again
          </button>
        </p>
      )}
      {state.status === "ready" && <Board />}
    </>
  );
}

/** Python still has to start after the download, and a full bar would look stuck meanwhile. */
function Updating({ loaded, total }: { loaded: number; total: number }) {
  return (
    <label className="banner">
      Updating your notes… <progress value={loaded < total ? loaded : undefined} max={total} />
    </label>
  );
}
