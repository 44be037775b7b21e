// How a copy differs from its draft, as a card shows it.
import { attempt } from "../storage/web.js";
import { type Difference, differences, parsed } from "./differences.js";
import { element } from "./dom.js";
import { excerpt, place } from "./excerpts.js";
import type { Strings } from "./strings.js";

const SHOWN = 3;
const MOST = 50;
/** The differences to show are picked from this many. */
const MOST_RANKED = 2000;

/** `copy` is the parsed `text`, or undefined if that is not JSON. */
export type Compare = (text: string, copy: unknown) => Node[];

/** The draft is parsed only once, however many copies are compared with it. */
export function comparer(draftText: string | null, strings: Strings): Compare {
  let known: { draft: unknown } | undefined;
  return (text, copy) => {
    const say = (words: string) => [element("p", {}, words)];
    if (text === draftText) return say(strings.sameAsDraft);
    known ??= { draft: parsed(draftText) };
    const { draft } = known;
    // A text that is nested too deeply overflows the stack, and is then shown as it is.
    const found =
      copy !== undefined && draft !== undefined && attempt(() => firstDifferences(copy, draft));
    if (!found) {
      const start = attempt(() => excerpt(copy ?? text)) ?? excerpt(text);
      return say(strings.notCompared(start || strings.emptyValue));
    }
    if (!found.length) return say(strings.noDifferenceFound);
    const list = (some: Difference[]) =>
      element("ul", { class: "places" }, ...some.map((one) => row(one, strings)));
    const rest = found.slice(SHOWN, MOST);
    if (!rest.length) return [list(found)];
    const summary = element("summary", {}, strings.moreDifferences(rest.length, !!found[MOST]));
    return [list(found.slice(0, SHOWN)), element("details", {}, summary, list(rest))];
  };
}

function firstDifferences(copy: unknown, draft: unknown): Difference[] {
  const found: Difference[] = [];
  for (const difference of differences(copy, draft)) {
    if (found.push(difference) >= MOST_RANKED) break;
  }
  return found.sort((left, right) => rank(left) - rank(right));
}

/** What a user did comes first: edited words and whole items. What an upgrade does comes last. */
function rank({ path, copy, draft }: Difference): number {
  const name = path.at(-1) ?? "";
  if (/version$/i.test(name)) return 3;
  const isListItem = /^(\d+$|“)/.test(name);
  if (isListItem || (typeof copy === "string" && typeof draft === "string")) return 0;
  return copy !== undefined && draft !== undefined ? 1 : 2;
}

function row({ path, copy, draft }: Difference, strings: Strings): HTMLLIElement {
  const side = (label: string, value: unknown, other: unknown) => [
    element("dt", {}, label),
    value === undefined
      ? element("dd", { class: "absent" }, strings.absentValue)
      : element("dd", {}, element("bdi", {}, excerpt(value, other) || strings.emptyValue)),
  ];
  const isReordered = Array.isArray(copy) && Array.isArray(draft);
  return element(
    "li",
    {},
    element("strong", {}, element("bdi", {}, place(path) || strings.wholeDraft)),
    isReordered
      ? element("p", {}, strings.reordered)
      : element(
          "dl",
          {},
          ...side(strings.inCopy, copy, draft),
          ...side(strings.inDraft, draft, copy),
        ),
  );
}
