// The notes themselves. Nothing here concerns Portside.
import type { SubmitEvent } from "react";
import { type Note, useNotes } from "./notes.js";

const COLOURS: Note["colour"][] = ["yellow", "green", "blue"];

export function Board() {
  const { notes, newestFirst, add, flip } = useNotes();
  function submit(event: SubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    add(String(form.get("text")).trim(), form.get("colour") as Note["colour"]);
    event.currentTarget.reset();
  }
  return (
    <>
      <form onSubmit={submit}>
        <input
          name="text"
          aria-label="New note"
          placeholder="New note"
          autoComplete="off"
          required
          pattern=".*\S.*"
          title="A note needs some text."
        />
        <select name="colour" aria-label="Colour">
          {COLOURS.map((colour) => (
            <option key={colour}>{colour}</option>
          ))}
        </select>
        <button type="submit">Add</button>
      </form>
      <label>
        <input type="checkbox" checked={newestFirst} onChange={flip} /> Newest first
      </label>
      <ul aria-label="Notes">
        {(newestFirst ? [...notes].reverse() : notes).map((note) => (
          <Card key={note.id} {...note} />
        ))}
      </ul>
    </>
  );
}

function Card({ id, text, colour }: Note) {
  const { edit, remove } = useNotes();
  return (
    <li className={colour}>
      <textarea
        aria-label="Note"
        value={text}
        onChange={(event) => edit(id, event.target.value)}
        onBlur={() => text.trim() || remove(id)}
      />
      {/* The second click of a double click lands on the note that has moved into this place. */}
      <button
        type="button"
        aria-label={`Delete ${text}`}
        onClick={(event) => event.detail > 1 || remove(id)}
      >
        ×
      </button>
    </li>
  );
}
