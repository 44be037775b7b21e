import type { Issue, MissingDraft, ReadyDraft } from "../types.js";
import { type Item, NoticeView } from "./notice-view.js";
import { openConflicts } from "./offers.js";
import { type NoticeOptions, stringsOf, titleOf } from "./options.js";
import { showRecovery } from "./recovery.js";
import { describeIssues } from "./words.js";

type OpenDraft<T = unknown, D = Record<string, unknown>> = ReadyDraft<T, D> | MissingDraft<T, D>;

/** A draft that was given to `showIssues`, and how much of its news the user has had. */
interface Source {
  draft: OpenDraft;
  options: NoticeOptions;
  stop: () => void;
  /** Each as JSON, since the store may report an equal issue again. */
  issuesDismissed: Set<string>;
  unsavedDismissed: boolean;
  conflictsDismissed: boolean;
  /** Whether a conflict copy became a draft that the app has not been told about. */
  separateDraft: boolean;
}

const sources = new WeakMap<object, Source>();
/** The sources on the notice, in the order they came. */
const shown = new Set<Source>();
let view: NoticeView | undefined;

/**
 * Tell the user, in the page's one notice, about a draft's issues, a write-back that failed and
 * its conflict copies. Returns a function that takes the draft off the notice.
 */
export function showIssues<T, D>(
  draft: OpenDraft<T, D>,
  options: NoticeOptions<T, D> = {},
): () => void {
  const source = sources.get(draft) ?? follow(draft as unknown as OpenDraft);
  source.options = { ...source.options, ...(options as unknown as NoticeOptions) };
  update(source);
  return source.stop;
}

function follow(draft: OpenDraft): Source {
  const unwatch = draft.status === "ready" ? draft.watch(() => update(source)) : undefined;
  const source: Source = {
    draft,
    options: {},
    issuesDismissed: new Set(),
    unsavedDismissed: false,
    conflictsDismissed: false,
    separateDraft: false,
    stop() {
      unwatch?.();
      if (sources.get(draft) === source) sources.delete(draft);
      shown.delete(source);
      render();
    },
  };
  sources.set(draft, source);
  return source;
}

function update(source: Source): void {
  if (sources.get(source.draft) !== source) return;
  shown.add(source);
  render();
}

function render(): void {
  const byKey = new Map<string, Source[]>();
  for (const source of shown) {
    byKey.set(source.draft.key, [...(byKey.get(source.draft.key) ?? []), source]);
  }
  const reports = [...byKey.values()].map(report).filter(({ items }) => items.length);
  const last = reports.at(-1);
  if (!last) {
    view?.remove();
    view = undefined;
    shown.clear();
    return;
  }
  const { options } = last.source;
  const strings = stringsOf(options);
  const updated = reports.filter((report) => report.updated).length;
  const reviewable = reports.find(({ source }) => conflictsOf(source).length)?.source;
  view ??= new NoticeView({ onSeen: acknowledge, onDismiss: dismiss });
  view.show(options, {
    heading: updated ? strings.issuesHeading(updated) : strings.conflictsHeading,
    items: reports.flatMap(({ source, items }) =>
      reports.length > 1 ? items.map((item) => ({ ...item, draft: title(source) })) : items,
    ),
    issues: reports.flatMap(({ issues }) => issues),
    onReview: reviewable && (() => review(reviewable)),
  });
}

/** What to say about one key, which the app may have opened more than once. */
function report(opens: Source[]) {
  const source = opens.at(-1) as Source;
  const { draft, options } = source;
  const strings = stringsOf(options);
  const issues: Issue[] = [];
  for (const open of opens) {
    const known = new Set([...open.issuesDismissed, ...issues.map(spell)]);
    for (const issue of issuesOf(open.draft)) {
      if (!known.has(spell(issue))) issues.push(issue);
    }
  }
  const items: Item[] = [];
  const add = (severity: Item["severity"], affected: string, fallback: string): void => {
    items.push({ severity, affected, fallback, count: 1 });
  };
  if (isUnsaved(draft) && !source.unsavedDismissed) {
    add("error", strings.notPersisted, strings.notPersistedAdvice);
  }
  const updated = items.length + issues.length > 0;
  const conflicts = conflictsOf(source).length;
  if (conflicts) add("warning", strings.conflicts(conflicts), strings.conflictsAdvice);
  if (source.separateDraft) add("info", strings.openedCopy, strings.separateDraftAdvice);
  for (const summary of describeIssues(issues, options)) {
    items.push({ ...summary, count: summary.issues.length });
  }
  return { source, items, issues, updated };
}

async function review(source: Source): Promise<void> {
  const { draft, options } = source;
  const [outcome] = await showRecovery(draft.store, [draft], options);
  const opened = (outcome?.conflicts ?? []).flatMap(({ draft }) =>
    draft?.status === "ready" ? [draft] : [],
  );
  source.separateDraft ||= opened.length > 0 && !options.onOpen;
  update(source);
  for (const separate of opened) options.onOpen?.(separate);
}

function acknowledge(): void {
  for (const { draft } of shown) {
    if (draft.status === "ready" && draft.issues.length) draft.acknowledge();
  }
}

function dismiss(): void {
  acknowledge();
  for (const source of shown) {
    source.issuesDismissed = new Set(issuesOf(source.draft).map(spell));
    source.unsavedDismissed = isUnsaved(source.draft);
    source.conflictsDismissed = true;
    source.separateDraft = false;
  }
  render();
}

function issuesOf(draft: OpenDraft): Issue[] {
  return draft.status === "ready" ? draft.issues : [];
}

function spell(issue: Issue): string {
  return JSON.stringify(issue);
}

function isUnsaved(draft: OpenDraft): boolean {
  return draft.status === "ready" && !draft.persisted;
}

function conflictsOf({ draft, conflictsDismissed }: Source) {
  return conflictsDismissed ? [] : openConflicts(draft);
}

function title({ draft, options }: Source): string {
  return titleOf(options, draft.key, () => draft.wrapper ?? (draft as ReadyDraft).document);
}
