import type { Issue } from "../types.js";
import { type DialogOptions, lookUp, stringsOf } from "./options.js";

interface Words {
  /** What was affected. */
  affected: string;
  /** What was used instead. */
  fallback?: string;
  /** What the user should check. */
  check?: string;
}

/** For each code, its words, or a function of the issues that have the code and of their count. */
export type IssueWords = Record<
  string,
  string | Words | ((issues: Issue[], count: number) => string | Words)
>;

export interface IssueSummary extends Words {
  code: string;
  /** The gravest among `issues`. */
  severity: Issue["severity"];
  issues: Issue[];
  /** How many there were. After a reload, `issues` may hold only the first of them. */
  count: number;
}

const GRAVEST_FIRST = ["error", "warning", "info"] as const;
const COMPONENTS_NAMED = 5;

/** One summary for each code, gravest first: what the notice shows, for apps that draw their own. */
export function describeIssues(
  issues: readonly Issue[],
  options: DialogOptions & { issues?: IssueWords } = {},
): IssueSummary[] {
  const byCode = new Map<string, { severity: Issue["severity"]; issues: Issue[] }>();
  for (const severity of GRAVEST_FIRST) {
    for (const issue of issues.filter((issue) => issue.severity === severity)) {
      if (!byCode.has(issue.code)) byCode.set(issue.code, { severity, issues: [] });
      byCode.get(issue.code)?.issues.push(issue);
    }
  }
  const strings = stringsOf(options);
  const ownWords: IssueWords = {
    "salvage-removed": { affected: strings.salvaged, fallback: strings.salvagedAdvice },
    "number-rounded": { affected: strings.rounded, fallback: strings.roundedAdvice },
  };
  const table = { ...ownWords, ...options.issues };
  return Array.from(byCode, ([code, group]) => {
    const components = [...new Set(group.issues.flatMap((issue) => issue.component ?? []))];
    if (components.length > COMPONENTS_NAMED) components.splice(COMPONENTS_NAMED, Infinity, "…");
    const count = group.issues.reduce((sum, { more = 0 }) => sum + 1 + more, 0);
    const words = wordsFor(table, code, group.issues, count) ?? {
      affected: strings.unknownIssue(code, components),
      fallback: strings[`${group.severity}Fallback`],
      ...(group.severity !== "info" && { check: strings.unknownCheck }),
    };
    return { ...words, code, count, ...group };
  });
}

function wordsFor(
  table: IssueWords,
  code: string,
  issues: Issue[],
  count: number,
): Words | undefined {
  try {
    const entry = lookUp(table, code);
    const words = typeof entry === "function" ? entry(issues, count) : entry;
    return typeof words === "string" ? { affected: words } : words;
  } catch (error) {
    // A mistake in the app's words must not hide a loss from the user.
    console.error(error);
    return undefined;
  }
}
