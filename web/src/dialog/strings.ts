/** Every word that the dialogs and the notice show. */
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
  tooNewAfterReload:
    "It was saved by a newer release of this app, which is not available at the moment. " +
    "The draft is unharmed, and stays here for when that release returns.",
  invalid:
    "It is damaged, or not in the form that this app expects. " +
    "Download a copy if you would like someone to try to repair it.",
  unreadable: "It is cut short or garbled, so the app cannot salvage any of it.",
  porterFailed:
    "Something went wrong on our side while bringing it up to date. " +
    "The draft itself is unharmed, and a later release may open it.",
  refused: "It holds something that cannot be brought up to date without changing its meaning.",
  runtimeUnavailable:
    "It needs an update, and the tools for that did not load. Check your connection, then retry.",
  uncheckedOffline:
    "It is not in the form that this app expects, and the tools to find out why did not load. " +
    "Check your connection, then retry.",
  notLoaded:
    "The tools that read it did not load. The draft is unharmed. Check your connection, then retry.",
  storageUnavailable:
    "The browser is not letting this app read its saved drafts. " +
    "Allow this site to store data, then retry.",
  conflict: (when: string): string =>
    `These edits from ${when} were not saved, because the draft had changed meanwhile.`,
  original: (when: string): string =>
    `There is an earlier copy, which was kept on ${when}. It opens as a separate draft.`,
  alreadyOpened: "You have opened this copy before. It opens with any edits that you made then.",
  deletedElsewhere: "This draft has been deleted",
  copyTitle: (title: string): string => `${title} (copy)`,
  when: (date: Date): string =>
    date.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" }),

  // Salvage.
  salvageQuestion: (count: number): string =>
    `The draft can be opened without ${count === 1 ? "this damaged piece" : `these ${count} damaged pieces`}. ` +
    "A copy of it as it is now will be kept.",
  lossesLabel: "What will be left out",
  moreLosses: (count: number): string => `And ${count} more`,
  cannotSalvage: (place: string): string =>
    "It cannot be salvaged, because something that it cannot do without is missing or damaged" +
    (place ? `: ${place}.` : "."),

  // The list of copies, and why each was kept.
  copiesHeading: (ofSeveral: boolean): string =>
    ofSeveral ? "Copies of your drafts" : "Copies of this draft",
  // The other dialog's promise would be untrue here, since originals can expire.
  copiesReassurance: "Unsaved edits stay until you discard them.",
  noCopies: "There are no copies.",
  copiesUnreadable: "The copies could not be read just now. Nothing has been lost.",
  datedTitle: (title: string, date: Date): string =>
    `${title}, ${date.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" })}`,
  keptUpgrade: "This is the draft as it was before an update.",
  keptLossyUpgrade:
    "This is the draft as it was before an update that may have changed or left out some of it.",
  keptSalvage: "This is the damaged draft, from before it was salvaged.",
  keptFailedPart:
    "This was kept because a part of the draft could not be opened. It holds that part as it was.",
  keptRoundedNumbers: "This is the draft from before some long numbers were rounded.",
  keptReplaced: "This is what the draft held before something else took its place.",
  keptConflict: "These edits were not saved, because the draft had changed meanwhile.",
  keptFailedSave: "These edits were not saved, because storage was full or unavailable.",
  keptFragment:
    "Only a piece of these edits could be kept as their tab closed. " +
    "It cannot be opened, but you can download it.",
  keptOn: (when: string): string => `They were kept on ${when}.`,
  separateDraft: "This copy was opened as a separate draft. It has any edits that were made in it.",
  copiedFrom: (when: string): string => `It began as the copy that was kept on ${when}.`,
  mainDraft: "You are working in a copy of this draft.",
  copyTooNew: "It was saved by a newer release of this app, so it cannot be opened here.",
  copyNotPersisted: "There is no room to store it. Download it before you leave this page.",

  // How a copy differs from its draft.
  inCopy: "This copy",
  inDraft: "Your draft",
  absentValue: "Not there",
  emptyValue: "Empty",
  wholeDraft: "The whole draft",
  reordered: "The items are in another order.",
  moreDifferences: (count: number, hasOthers: boolean): string =>
    `${hasOthers ? "Over " : ""}${count} more ${count === 1 ? "difference" : "differences"}`,
  sameAsDraft: "It is the same as the draft.",
  noDifferenceFound: "It differs from the draft only in how it is written down.",
  notCompared: (start: string): string =>
    `It cannot be compared with the draft. It begins with: ${start}`,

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
  restore: "Use in the draft's place",
  salvage: "Salvage what can be read",
  confirmSalvage: "Leave out and open",
  cancel: "Cancel",
  seeCopies: "See all copies",
  showMore: "Show more copies",
  close: "Close",
  notNow: "Not now",
  details: "Technical details",

  // What follows a click.
  discardDraftQuestion: "Discard this draft and any copies kept with it? This cannot be undone.",
  discardCopyQuestion: "Discard these edits? This cannot be undone.",
  discardKeptQuestion: "Discard this copy? This cannot be undone.",
  working: "Working on it…",
  downloaded: "The download has started.",
  discarded: "Discarded.",
  reopened: "Opened.",
  openedCopy: "Kept as a separate draft.",
  opensNow: "It can be opened now.",
  stillFailing: "It still could not be opened.",
  changedElsewhere: "It has just changed in another tab, so it was not discarded.",
  changedSinceListed: "It has just changed in another tab, so nothing was done.",
  copyFailed: "This copy could not be opened.",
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
    count === 1 ? "Edits that were not saved" : `${count} sets of edits that were not saved`,
  conflictsAdvice: "They could not be saved to this draft, so they were kept for you to review.",
  separateDraftAdvice: "You will find it with your other drafts.",
  restored: "The copy has taken the draft's place",
  restoredAdvice: "Reload the page to see it. What it replaced is kept as a copy.",
  otherLineHeading: "There is another version of this draft",
  otherLines: (count: number): string =>
    count === 1 ? "Some work is in a separate draft" : `Some work is in ${count} separate drafts`,
  otherLinesAdvice:
    "A copy was opened in an earlier release of this app. Edits made in it stayed there.",
  standIn: "You are working in the earlier copy",
  standInAdvice: "The version that a newer release of this app saved is kept as it is.",
  salvaged: "Damaged pieces were left out",
  salvagedAdvice: "The draft as it was is kept as a copy.",
  rounded: "A very long number was rounded",
  roundedAdvice: "The draft with its exact digits is kept as a copy.",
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

  // The notice, when a save has failed.
  notSavedHeading: "Your changes are not saved",
  saveFull: "The browser's storage is full",
  saveFullAdvice: "Delete something that you no longer need and retry, or download your work.",
  saveBlocked: "The storage could not be reached",
  saveBlockedAdvice: "Check that this site may store data and retry, or download your work.",
  saveConflict: "Your latest edits were not saved",
  saveConflictAdvice: "The draft had changed elsewhere, so they were kept for you to review.",
  saveInvalid: "They are not in the form that this app expects",
  saveInvalidAdvice: "Undo your last change, or download your work.",
  saveEarly: "They were made before the whole draft had loaded",
  saveEarlyAdvice: "Make them again, or download them.",
  saveDeleted: "This draft has been deleted",
  saveDeletedAdvice: "Reload the page to start a new one.",
  stillNotSaved: "They still could not be saved.",

  // The notice, when parts of a draft did not open.
  unloadedHeading: "Some of your draft has not loaded yet",
  unloaded: "It is not damaged",
  unloadedAdvice: "The tools that update it did not load. Check your connection, then retry.",
  unloadedSaveAdvice:
    "It is not damaged, but saving would replace it. Check your connection, then retry.",
  unloadedParts: (names: string[]): string => `Still to load: ${names.join(", ")}`,
  stillNotLoaded: "It still could not be loaded.",
  failedPartsHeading: "Some of your draft could not be opened",
  failedParts: (count: number, names: string[]): string =>
    `${count === 1 ? "One part" : `${count} parts`} could not be read: ${names.join(", ")}`,
  failedPartsAdvice: "The draft as it was is kept as a copy, so nothing has been lost.",
};

export type Strings = typeof defaultStrings;
