import { createStore } from "./porters/index.js";

export const PREFIX = "riverwatch-session-";

/** A draft is `{metadata, content}`, and only its content is a session that porters upgrade. */
export const drafts = createStore({
  domain: "session",
  keys: /^riverwatch-session-/,
  at: "/content",
});
