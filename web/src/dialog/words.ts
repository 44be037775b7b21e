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

/** For each code, its words, or a function of all the issues that have the code. */
export type IssueWords = Record<string, string | Words | ((issues: Issue[]) => string | Words)>;

export interface IssueSummary extends Words {
  code: string;
  /** The gravest among `issues`. */
  severity: Issue["severity"];
  issues: Issue[];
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
  return Array.from(byCode, ([code, group]) => {
    const components = [...new Set(group.issues.flatMap((issue) => issue.component ?? []))];
    if (components.length > COMPONENTS_NAMED) components.splice(COMPONENTS_NAMED, Infinity, "…");
    const words = appWords(options.issues, code, group.issues) ?? {
      affected: strings.unknownIssue(code, components),
      fallback: strings[`${group.severity}Fallback`],
      ...(group.severity !== "info" && { check: strings.unknownCheck }),
    };
    return { ...words, code, ...group };
  });
}

function appWords(table: IssueWords | undefined, code: string, issues: Issue[]): Words | undefined {
  try {
    const entry = lookUp(table, code);
    const words = typeof entry === "function" ? entry(issues) : entry;
    return typeof words === "string" ? { affected: words } : words;
  } catch (error) {
    // A mistake in the app's words must not hide a loss from the user.
    console.error(error);
    return undefined;
  }
}
