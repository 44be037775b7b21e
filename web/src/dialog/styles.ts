/** Each colour in light and in dark. An app replaces one by setting `--portside-NAME`. */
const COLOURS = {
  background: ["#ffffff", "#1b212b"],
  surface: ["#f3f5f8", "#262e3b"],
  text: ["#17202e", "#eef1f6"],
  muted: ["#515d70", "#aeb8c8"],
  border: ["#d5dae3", "#414c5e"],
  accent: ["#1c5fd1", "#8ab8ff"],
  "on-accent": ["#ffffff", "#0d1b31"],
  danger: ["#b4231b", "#ff9d94"],
  "on-danger": ["#ffffff", "#33100c"],
  warning: ["#c47a00", "#f2bb5c"],
  backdrop: ["#0f172a80", "#000000a6"],
  shadow: ["#0f172a38", "#00000080"],
};

function palette(scheme: "light" | "dark"): string {
  const colours = Object.entries(COLOURS).map(
    ([name, [light, dark]]) =>
      `--_${name}: var(--portside-${name}, ${scheme === "light" ? light : dark});`,
  );
  return `color-scheme: ${scheme}; ${colours.join(" ")}`;
}

// Sizes are in em, because rem follows whatever the app has done to the root's font size.
export const styles = /* css */ `
:host { all: initial !important; display: contents !important; }
:host::before, :host::after { content: none !important; }
* { box-sizing: border-box; }
[hidden] { display: none !important; }

dialog, .notice { ${palette("light")} }
:host([data-theme="dark"]) > * { ${palette("dark")} }
@media (prefers-color-scheme: dark) {
  :host(:not([data-theme="light"])) > * { ${palette("dark")} }
}

dialog[open], .notice {
  display: flex;
  flex-direction: column;
  padding: 0;
  border: 1px solid var(--_border);
  border-radius: var(--portside-radius, 12px);
  background: var(--_background);
  color: var(--_text);
  box-shadow: 0 12px 40px var(--_shadow);
  font: 0.9375em / 1.5 var(--portside-font, system-ui, sans-serif);
  overflow-wrap: anywhere;
}
h2, h3, p, ul, pre, dl, dd { margin: 0; }
h2, h3, strong { font-weight: 600; line-height: 1.35; }
:focus-visible { outline: 2px solid var(--_accent); outline-offset: 2px; }
[tabindex="-1"]:focus-visible { outline: none; }

.buttons { display: flex; flex-wrap: wrap; gap: 0.5em; }
button {
  min-height: 2.5em;
  padding: 0.4em 1em;
  border: 1px solid var(--_border);
  border-radius: calc(var(--portside-radius, 12px) * 2 / 3);
  background: var(--_background);
  color: inherit;
  font: inherit;
  font-weight: 500;
  cursor: pointer;
}
button:hover { border-color: currentColor; }
button[aria-disabled="true"] { opacity: 0.6; cursor: progress; }
.primary { border-color: var(--_accent); background: var(--_accent); color: var(--_on-accent); }
.cautious { color: var(--_danger); }
.destructive { border-color: var(--_danger); background: var(--_danger); color: var(--_on-danger); }
.primary:hover, .destructive:hover { border-color: transparent; filter: brightness(1.1); }

details { margin-top: 0.75em; color: var(--_muted); font-size: 0.875em; }
summary { width: fit-content; padding-block: 0.2em; border-radius: 4px; cursor: pointer; }
pre {
  margin-top: 0.5em;
  padding: 0.75em;
  border-radius: 6px;
  background: var(--_surface);
  font: 0.93em / 1.5 ui-monospace, Menlo, Consolas, monospace;
  white-space: pre-wrap;
}

dialog { width: 36em; max-width: calc(100% - 1.5em); max-height: calc(100% - 1.5em); }
/* The list grows while it is read, and its buttons must not move from under the pointer. */
:host(portside-copies) dialog { width: 50em; max-height: 92%; margin-top: 4vh; }
dialog::backdrop { background: var(--_backdrop, ${COLOURS.backdrop[0]}); }
dialog h2 { padding: 1.2em 1.2em 0.4em; font-size: 1.25em; }
.cards { min-height: 6em; padding-inline: 1.5em; overflow-y: auto; overscroll-behavior: contain; }
/* A phone hides its scroll bars, so a shadow shows that there is more below. The first layer
   scrolls with the content, and covers the shadow once the end is reached. */
.cards, .items {
  background:
    linear-gradient(transparent, var(--_background) 50%) bottom / 100% 2em no-repeat local,
    linear-gradient(transparent, var(--_border)) bottom / 100% 0.9em no-repeat scroll;
}
.card { padding-block: 0.75em 1.1em; }
.card + .card { padding-top: 1.1em; border-top: 1px solid var(--_border); }
.card h3 { width: fit-content; font-size: 1em; }
.words p { margin-block: 0.25em 0.5em; color: var(--_muted); }
.words p:last-child, .comparison:not(:empty) { margin-bottom: 0.9em; }
.comparison > p, .places { padding: 0.6em 0.85em; border-radius: 6px; background: var(--_surface); }
.comparison > p, .places li { font-size: 0.93em; }
.comparison details { margin-top: 0.3em; font-size: 1em; }
.comparison summary { font-size: 0.875em; }
.places { display: grid; gap: 0.5em; color: var(--_text); list-style: none; }
.places dl { display: grid; grid-template-columns: fit-content(40%) 1fr; column-gap: 0.9em; }
.places dt, .places p, .absent { color: var(--_muted); }
.absent { font-style: italic; }
.losses { max-height: min(14em, 30vh); overflow-y: auto; }
.end > :not(:empty) { margin-block: 0.5em 1.1em; }
.end .alert { margin-bottom: 0.75em; }
.status, .settled h3 { color: var(--_muted); }
.alert { color: var(--_danger); font-weight: 500; }
.card:not(.settled) > p:not(:empty) { margin-top: 0.75em; }
.confirm {
  display: grid;
  gap: 0.75em;
  padding: 0.9em 1em 1em;
  border: 1px solid var(--_danger);
  border-radius: calc(var(--portside-radius, 12px) * 2 / 3);
}
.confirm, .alert { scroll-margin-block: 0.75em; }
.confirm-primary { border-color: var(--_border); }
.footer {
  display: flex;
  align-items: center;
  justify-content: space-between;
  gap: 1em;
  padding: 0.9em 1.5em;
}
.footer, .notice > .buttons { border-top: 1px solid var(--_border); background: var(--_surface); }
.footer p { color: var(--_muted); font-size: 0.875em; }
.footer button { flex-shrink: 0; max-width: 60%; }

.notice {
  position: fixed;
  z-index: 2147483647;
  inset-block-end: 1em;
  inset-inline-end: 1em;
  width: 26em;
  max-width: calc(100% - 2em);
  max-height: min(34em, 70%);
  overflow: hidden;
}
.notice.at-top { inset-block: 1em auto; }
/* Screen readers announce what appears in a live region, but not what arrives with it. */
.notice > * { animation: announce 0.1s step-end; }
@keyframes announce { from { visibility: hidden; } }
.notice h2 { padding: 1em 1.15em 0.6em; font-size: 1.07em; }
.items { padding: 0.2em 1.25em 0.75em; overflow-y: auto; outline-offset: -2px; }
.items ul { display: grid; gap: 0.8em; padding: 0; list-style: none; }
.items li { padding-inline-start: 0.75em; border-inline-start: 3px solid var(--_accent); }
.items .warning { border-color: var(--_warning); }
.items .error { border-color: var(--_danger); }
.items .buttons, .result:not(:empty) { margin-top: 0.5em; }
.advice, .draft, .count, .result { color: var(--_muted); font-size: 0.93em; }
.count { padding: 0.1em 0.55em; border-radius: 1em; background: var(--_surface); white-space: nowrap; }
.notice > .buttons { justify-content: flex-end; padding: 0.6em 1.25em; }

@media (max-width: 30em) {
  button { min-height: 2.95em; }
  .card button { flex-grow: 1; }
  dialog h2 { padding-inline: 0.9em; }
  .cards, .footer { padding-inline: 1.125em; }
  /* It keeps to one half of the screen, so that moving to the other uncovers any control. */
  .notice { inset: auto 0.5em 0.5em; width: auto; max-width: none; max-height: 45%; }
  .notice.at-top { inset-block: 0.5em auto; }
  .notice h2 { padding: 0.7em 0.95em 0.3em; }
  .items { padding: 0.2em 1em 0.6em; }
  .notice > .buttons { padding: 0.3em 1em; }
}
@media print { .notice { display: none; } }
`;
