/** Every word that the dialog and the notice show. */
export const defaultStrings = {
  // The dialog's heading, and what it says about each draft.
  failedHeading: (count: number): string =>
    count === 1 ? "This draft could not be opened" : `${count} drafts could not be opened`,
  conflictsHeading: "Some edits were kept aside",
  reassurance: "Nothing is deleted unless you discard it.",
  tooOld:
    "It was saved so long ago that this app can no longer read it. " +
    "Download a copy if you may still need what is in it.",
  tooNew: "It was saved by a newer release of this app. Reload the page to get that release.",
  invalid:
    "It is damaged, or not in the form that this app expects. " +
    "Download a copy if you would like someone to try to repair it.",
  porterFailed:
    "Something went wrong on our side while bringing it up to date. " +
    "The draft itself is unharmed, and a later release may open it.",
  refused: "It holds something that cannot be brought up to date without changing its meaning.",
  runtimeUnavailable:
    "It needs an update, and the tools for that did not load. Check your connection, then retry.",
  storageUnavailable:
    "The browser is not letting this app read its saved drafts. " +
    "Allow this site to store data, then retry.",
  conflict: (when: string): string =>
    `These edits from ${when} were not saved, because the draft had changed in another tab.`,
  original: (when: string): string =>
    `There is a copy from before it was updated on ${when}. ` +
    "It opens as a separate draft, without any later edits.",
  copyTitle: (title: string): string => `${title} (copy)`,
  when: (date: Date): string =>
    date.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" }),

  // Buttons.
  download: "Download a copy",
  discard: "Discard",
  confirmDiscard: "Discard permanently",
  cancelDiscard: "Keep it",
  retry: "Retry",
  reload: "Reload",
  open: "Open",
  openOriginal: "Open the earlier copy",
  openConflict: "Open as a separate draft",
  notNow: "Not now",
  details: "Technical details",

  // What follows a click.
  discardDraftQuestion: "Discard this draft and any copies kept with it? This cannot be undone.",
  discardCopyQuestion: "Discard these edits? This cannot be undone.",
  working: "Working on it…",
  downloaded: "The download has started.",
  discarded: "Discarded.",
  reopened: "Opened.",
  openedCopy: "Kept as a separate draft.",
  opensNow: "It can be opened now.",
  stillFailing: "It still could not be opened.",
  changedElsewhere: "It has just changed in another tab, so it was not discarded.",
  storageFull: "There is no room left in the browser's storage. Nothing has been lost.",
  actionFailed: "That did not work. Nothing has been lost.",

  // The notice.
  issuesHeading: (drafts: number): string =>
    drafts === 1 ? "Your draft was updated" : "Your drafts were updated",
  notPersisted: "The update is not saved yet",
  notPersistedAdvice:
    "The browser's storage is full or unavailable, so new edits may not be saved either. " +
    "The earlier draft is still there.",
  conflicts: (count: number): string =>
    count === 1 ? "Edits from a closed tab" : `${count} sets of edits from closed tabs`,
  conflictsAdvice: "They could not be saved to this draft, so they were kept for you to review.",
  separateDraftAdvice: "You will find it with your other drafts.",
  unknownIssue: (code: string, components: string[]): string => {
    const words = code.replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[-_.\s]+/g, " ");
    const sentence = words.charAt(0).toUpperCase() + words.slice(1).toLowerCase();
    return components.length ? `${components.join(", ")}: ${sentence}` : sentence;
  },
  infoFallback: "Nothing was lost.",
  warningFallback: "A default or the nearest match was used.",
  errorFallback: "This could not be carried over, and was left out.",
  unknownCheck: "Check that it is as you expect.",
  places: (count: number): string => `${count} places`,
  review: "Review edits",
  dismiss: "Dismiss",
};

export type Strings = typeof defaultStrings;
