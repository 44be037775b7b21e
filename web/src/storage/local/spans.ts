// A text as its difference from another, for a save that has no room for a second whole copy.

/** Either a stretch of the other text, or text that is new. */
export type Span = [start: number, end: number] | string;

/** A match must be this long, so that it is seldom a coincidence. */
const ANCHOR = 48;
/** A page that is closing has little time, and each search may read the whole text. */
const MOST_SEARCHES = 400;

export function toSpans(text: string, base: string): Span[] {
  const spans: Span[] = [];
  // Everything before `done` is in `spans`, and the latest match ended at `matched` in the base.
  let [done, matched, skip] = [0, 0, 0];
  for (let search = 0; search < MOST_SEARCHES && done + skip < text.length; search++) {
    let from = done + skip;
    const anchor = text.slice(from, from + ANCHOR);
    let start = base.indexOf(anchor, matched);
    if (start < 0) start = base.indexOf(anchor);
    if (start < 0) {
      skip = skip * 2 || ANCHOR / 4;
      // After a long insertion, doubling would jump past the unchanged end of the text.
      if (from < text.length - ANCHOR) skip = Math.min(skip, text.length - ANCHOR - done);
      continue;
    }
    let length = anchor.length;
    while (from > done && start > 0 && text[from - 1] === base[start - 1]) {
      [from, start, length] = [from - 1, start - 1, length + 1];
    }
    while (text.charCodeAt(from + length) === base.charCodeAt(start + length)) length++;
    spans.push(text.slice(done, from), [start, start + length]);
    [done, matched, skip] = [from + length, start + length, 0];
  }
  return [...spans, text.slice(done)].filter(Boolean);
}

export function fromSpans(spans: Span[], base: string): string {
  return spans.map((span) => (typeof span === "string" ? span : base.slice(...span))).join("");
}

/** All that can still be read of the text when its base is gone. */
export function newText(spans: Span[]): string {
  return spans.filter((span) => typeof span === "string").join("\n");
}
