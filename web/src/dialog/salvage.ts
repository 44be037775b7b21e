// What the dialog says before it salvages a draft, or in place of that.
import type { PortingValidationError } from "../errors.js";
import { get, isObject, split } from "../porting/pointers.js";
import type { Failure, Issue } from "../types.js";
import { parsed, unquoted } from "./differences.js";
import { element } from "./dom.js";
import { excerpt, place } from "./excerpts.js";
import { explain } from "./failures.js";
import { type RecoveryOptions, stringsOf } from "./options.js";
import { describeIssues } from "./words.js";

const MOST_LISTED = 100;

export const isRemoval = ({ code }: Issue): boolean => code === "salvage-removed";

/** Each thing that salvage would leave out, and then what bringing the rest up to date would lose. */
export function listLosses(text: string | null, issues: Issue[], options: RecoveryOptions) {
  const strings = stringsOf(options);
  const removals = issues.filter(isRemoval);
  const paths = removals.slice(0, MOST_LISTED).map(({ path = "" }) => split(path));
  const document = findDocument(parsed(text), paths);
  const row = (name: string, words?: string) =>
    element("li", {}, element("strong", {}, element("bdi", {}, name)), element("p", {}, words));
  const others = issues.filter((issue) => !isRemoval(issue) && issue.severity !== "info");
  return element(
    "ul",
    { class: "places losses", tabindex: "0", "aria-label": strings.lossesLabel },
    ...paths.map((path) =>
      row(place(path), document && (excerpt(get(document, path)) || strings.emptyValue)),
    ),
    removals.length > MOST_LISTED && row(strings.moreLosses(removals.length - MOST_LISTED)),
    ...describeIssues(others, options).map(({ affected, fallback }) => row(affected, fallback)),
  );
}

export function whyNotSalvaged(failure: Failure, options: RecoveryOptions): string {
  if (failure.status !== "invalid") return explain(failure, options);
  const path = (failure.error as PortingValidationError).errors?.[0]?.path ?? "";
  return stringsOf(options).cannotSalvage(place(split(path)));
}

/** The paths start at the document, which may lie in an envelope or in the app's own wrapper. */
function findDocument(stored: unknown, paths: string[][]): object | undefined {
  let level = [stored];
  while (level.length) {
    const found = level.find((value) => paths.every((path) => get(value, path) !== undefined));
    if (found) return found;
    level = level.filter(isObject).flatMap(Object.values).map(unquoted);
  }
}
