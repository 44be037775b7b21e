// The bundle's dialog.js. It is built apart from index.js, so it shares no state with the client.

export { showCopies } from "./dialog/copies.js";
export { showIssues } from "./dialog/notice.js";
export type { DialogOptions, NoticeOptions, RecoveryOptions } from "./dialog/options.js";
export type { Choice, CopiesOutcome, Outcome, RecoveryOutcome } from "./dialog/outcomes.js";
export { showRecovery } from "./dialog/recovery.js";
export { defaultStrings, type Strings } from "./dialog/strings.js";
export { describeIssues, type IssueSummary, type IssueWords } from "./dialog/words.js";
