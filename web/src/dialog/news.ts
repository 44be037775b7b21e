// What the notice has to say about one draft.
import type { SaveError } from "../errors.js";
import { split } from "../porting/pointers.js";
import type { Copy, FailedSave, Issue, MissingDraft, ReadyDraft } from "../types.js";
import { download } from "./download.js";
import { placeOfPart } from "./excerpts.js";
import type { Action, Item } from "./notice-view.js";
import { type NoticeOptions, reloadPage, stringsOf } from "./options.js";
import { isStandIn } from "./rollback.js";
import { settledCopies, unsettled } from "./settled.js";
import type { Strings } from "./strings.js";
import { describeIssues } from "./words.js";

export type OpenDraft<T = unknown, D = Record<string, unknown>> =
  ReadyDraft<T, D> | MissingDraft<T, D>;

/** One key of one store. It outlives a draft that the app replaces, as when it follows another tab. */
export interface Topic {
  id: number;
  draft: OpenDraft;
  options: NoticeOptions;
  /** Every issue that a draft of this key has had, by its spelling. */
  issues: Map<string, Issue>;
  /** The subjects of the news that the user has dismissed. */
  dismissed: Set<unknown>;
  /** The keys of the separate drafts that were last saved by an earlier release. */
  otherLines: string[];
  /** Whether a save has only just met a conflict, which the app may settle by itself. */
  isConflictFresh?: boolean;
  /** What the user did with a copy, if the app has no `onOpen` to hear of it. */
  unheard?: ReadyDraft;
}

export interface News extends Item {
  /** The notice's heading, if this comes first. */
  heading: string;
  /** What it is about. It stays dismissed until it is about something else. */
  subjects: unknown[];
  /** The issues that it sums up, if it is about an update. */
  issues?: Issue[];
  leadsToCopies?: boolean;
}

type FailedPart = ReadyDraft["failedParts"][number];

const PARTS_NAMED = 3;
/** Each is found once, because the app may later move the items that a pointer counts. */
const partNames = new WeakMap<FailedPart, string>();

const SAVE_FAILURES = {
  quota: ["saveFull", "saveFullAdvice"],
  "storage-unavailable": ["saveBlocked", "saveBlockedAdvice"],
  conflict: ["saveConflict", "saveConflictAdvice"],
  invalid: ["saveInvalid", "saveInvalidAdvice"],
  "part-unavailable": ["saveEarly", "saveEarlyAdvice"],
} satisfies Record<SaveError["reason"], [keyof Strings, keyof Strings]>;

/** The most urgent comes first. */
export function newsOf(topic: Topic): News[] {
  const strings = stringsOf(topic.options);
  // What a deleted draft held is the previous user's. All that matters is that it cannot be saved.
  const all = topic.draft.isDeleted()
    ? [saveNews(topic, strings)]
    : [
        saveNews(topic, strings),
        ...partNews(topic, strings),
        writeBackNews(topic, strings),
        ...copyNews(topic, strings),
        ...issueNews(topic, strings),
      ];
  return all.filter(
    (news): news is News => !!news && news.subjects.some((one) => !topic.dismissed.has(one)),
  );
}

/** The draft's failed save, unless the user has dealt with the copy that holds it. */
export function unsavedWork({ failedSave }: OpenDraft): FailedSave | undefined {
  return settledCopies.has(failedSave?.copy?.id ?? "") ? undefined : failedSave;
}

export function conflictsOf({ conflicts, failedSave }: OpenDraft): Copy[] {
  const copy = failedSave?.error.reason === "conflict" && failedSave.copy;
  return unsettled(copy ? [copy, ...conflicts.filter(({ id }) => id !== copy.id)] : conflicts);
}

function saveNews(topic: Topic, strings: Strings): News | undefined {
  const failed = unsavedWork(topic.draft);
  if (!failed) return;
  const { reason } = failed.error;
  if (reason === "conflict" && topic.isConflictFresh) return;
  const news = {
    severity: "error" as const,
    heading: strings.notSavedHeading,
    subjects: failed.copy ? [failed, failed.copy.id] : [failed],
  };
  if (topic.draft.isDeleted()) {
    // A save that failed before the sign-out is no concern of the next user's.
    if (failed.text !== undefined) return;
    const actions = [reloadAction(topic, strings)];
    return { ...news, affected: strings.saveDeleted, fallback: strings.saveDeletedAdvice, actions };
  }
  // While parts have not loaded, their item speaks for the save that waits for them.
  if (reason === "part-unavailable" && unloadedParts(topic.draft).length) return;
  const [affected, advice] = SAVE_FAILURES[reason];
  const retry: Action = {
    label: strings.retry,
    run: () => topic.draft.failedSave?.retry().catch(() => strings.stillNotSaved),
  };
  // The other saves would fail again, or put defaults over a part that has opened since.
  const mayWorkLater = reason === "quota" || reason === "storage-unavailable";
  return {
    ...news,
    ...(reason === "conflict" && failed.copy && { heading: strings.conflictsHeading }),
    affected: strings[affected],
    fallback: strings[advice],
    actions: [...(mayWorkLater ? [retry] : []), ...downloadAction(topic, strings)],
  };
}

function reloadAction(topic: Topic, strings: Strings): Action {
  return { label: strings.reload, run: () => reloadPage(topic.options) };
}

function downloadAction(topic: Topic, strings: Strings): Action[] {
  if (topic.draft.failedSave?.text === undefined) return [];
  function run(): string {
    const { key, failedSave } = topic.draft;
    if (failedSave?.text === undefined) return strings.actionFailed;
    download(`${key}-unsaved`, failedSave.text);
    return strings.downloaded;
  }
  return [{ label: strings.download, run }];
}

function partNews(topic: Topic, strings: Strings): News[] {
  const { draft } = topic;
  if (draft.status !== "ready") return [];
  const subject = ({ pointer, status }: FailedPart) => status + pointer;
  const unloaded = unloadedParts(draft);
  const broken = draft.failedParts.filter(({ status }) => status !== "runtime-unavailable");
  const waiting = draft.failedSave?.error.reason === "part-unavailable" && draft.failedSave;
  const retry: Action = {
    label: strings.retry,
    run: async () => ((await retryParts(topic)) ? undefined : strings.stillNotLoaded),
  };
  return [
    {
      severity: waiting ? "error" : "warning",
      heading: waiting ? strings.notSavedHeading : strings.unloadedHeading,
      subjects: [...unloaded.map(subject), ...(waiting && unloaded.length ? [waiting] : [])],
      affected: waiting ? strings.unloadedHeading : strings.unloaded,
      fallback: waiting ? strings.unloadedSaveAdvice : strings.unloadedAdvice,
      check: strings.unloadedParts(namesOf(unloaded, draft)),
      actions: [retry, ...(waiting ? downloadAction(topic, strings) : [])],
    },
    {
      severity: "warning",
      heading: strings.failedPartsHeading,
      subjects: broken.map(subject),
      affected: strings.failedParts(broken.length, namesOf(broken, draft)),
      fallback: strings.failedPartsAdvice,
      leadsToCopies: true,
    },
  ];
}

function namesOf(parts: FailedPart[], { document }: ReadyDraft): string[] {
  const names = parts.slice(0, PARTS_NAMED).map((part) => {
    if (!partNames.has(part)) partNames.set(part, placeOfPart(document, split(part.pointer)));
    return partNames.get(part) as string;
  });
  return parts.length > PARTS_NAMED ? [...names, "…"] : names;
}

function unloadedParts(draft: OpenDraft): FailedPart[] {
  const parts = draft.status === "ready" ? draft.failedParts : [];
  return parts.filter(({ status }) => status === "runtime-unavailable");
}

/** This says whether every part has an answer now. */
async function retryParts({ draft, options }: Topic): Promise<boolean> {
  // Once a part has opened, its draft no longer refuses the defaults that the page shows for it.
  // So if the app cannot be told, the parts are opened in another draft and the page starts afresh.
  const parent = options.onPartsOpen ? draft : await draft.store.open(draft.key);
  if (parent.status !== "ready") return false;
  const parts = await Promise.all(
    unloadedParts(draft).map(async ({ pointer, domain }) => ({
      pointer,
      domain,
      part: await parent.part(domain, pointer),
    })),
  );
  const answered = parts.filter(({ part }) => part.status !== "runtime-unavailable");
  if (answered.length && !draft.isDeleted()) {
    if (options.onPartsOpen) options.onPartsOpen(answered);
    else reloadPage(options);
  }
  return answered.length === parts.length;
}

function writeBackNews({ draft }: Topic, strings: Strings): News | false {
  // A failed save says the same, and more.
  if (draft.status !== "ready" || draft.persisted || draft.failedSave) return false;
  return {
    severity: "error",
    heading: strings.issuesHeading(1),
    subjects: ["not persisted"],
    issues: [],
    affected: strings.notPersisted,
    fallback: strings.notPersistedAdvice,
  };
}

function copyNews(topic: Topic, strings: Strings): (News | false | undefined)[] {
  const { draft, otherLines, unheard } = topic;
  const conflicts = unsettled(draft.conflicts).filter(
    ({ id }) => id !== draft.failedSave?.copy?.id,
  );
  const wasRestored = unheard?.key === draft.key;
  return [
    {
      severity: "warning",
      heading: strings.conflictsHeading,
      subjects: conflicts.map(({ id }) => id),
      affected: strings.conflicts(conflicts.length),
      fallback: strings.conflictsAdvice,
    },
    unheard && {
      severity: "info",
      heading: wasRestored ? strings.issuesHeading(1) : strings.conflictsHeading,
      subjects: [unheard],
      affected: wasRestored ? strings.restored : strings.openedCopy,
      fallback: wasRestored ? strings.restoredAdvice : strings.separateDraftAdvice,
      actions: wasRestored ? [reloadAction(topic, strings)] : [],
    },
    {
      severity: "info",
      heading: strings.otherLineHeading,
      subjects: otherLines,
      affected: strings.otherLines(otherLines.length),
      fallback: strings.otherLinesAdvice,
      leadsToCopies: true,
    },
    isStandIn(draft) && {
      severity: "info",
      heading: strings.otherLineHeading,
      subjects: ["stand-in"],
      affected: strings.standIn,
      fallback: strings.standInAdvice,
      leadsToCopies: true,
    },
  ];
}

function issueNews({ issues, dismissed, options }: Topic, strings: Strings): News[] {
  const fresh = [...issues].filter(([spelling]) => !dismissed.has(spelling));
  const summaries = describeIssues(
    fresh.map(([, issue]) => issue),
    options,
  );
  return summaries.map((summary) => ({
    ...summary,
    heading: strings.issuesHeading(1),
    subjects: summary.issues.map(spell),
    leadsToCopies: summary.severity !== "info",
  }));
}

/** The store may report an equal issue again, and may then have counted others in its `more`. */
export function spell(issue: Issue): string {
  return JSON.stringify({ ...issue, more: undefined });
}
