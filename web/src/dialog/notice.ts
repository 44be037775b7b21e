// Which drafts are on the page's one notice, and what its buttons do.
import type { ReadyDraft } from "../types.js";
import { listCopies } from "./copies.js";
import { conflictsOf, newsOf, type OpenDraft, spell, type Topic, unsavedWork } from "./news.js";
import { NoticeView } from "./notice-view.js";
import { type NoticeOptions, stringsOf, titleOf } from "./options.js";
import { showRecovery } from "./recovery.js";
import { unsettled } from "./settled.js";

/** A draft that was given to `showIssues`. */
interface Followed {
  options: NoticeOptions;
  stop(): void;
}

/** Milliseconds for an app that follows other tabs to settle a conflict, before it is shown. */
const CONFLICT_DELAY = 500;

const followed = new WeakMap<object, Followed>();
/** The topics in the order they came, each with a function that stops watching its store. */
const topics = new Map<Topic, () => void>();
let topicCount = 0;
let view: NoticeView | undefined;
let isRenderDue = false;

/**
 * Tell the user, in the page's one notice, about a draft's issues, failed saves, failed parts and
 * copies. It returns a function that takes the draft off the notice.
 */
export function showIssues<T, D>(
  given: OpenDraft<T, D>,
  options: NoticeOptions<T, D> = {},
): () => void {
  const draft = given as unknown as OpenDraft;
  const source = followed.get(draft) ?? follow(draft);
  source.options = { ...source.options, ...(options as unknown as NoticeOptions) };
  update(draft, true);
  return source.stop;
}

function follow(draft: OpenDraft): Followed {
  let { failedSave } = draft;
  const unwatch = draft.watch(() => {
    // A draft that was opened earlier may still be the one that the user is editing.
    const hasJustFailed = !!draft.failedSave && draft.failedSave !== failedSave;
    const isFirstConflict = !failedSave && draft.failedSave?.error.reason === "conflict";
    failedSave = draft.failedSave;
    update(draft, hasJustFailed);
    if (isFirstConflict) delayConflict(topicOf(draft));
  });
  const source: Followed = {
    options: {},
    stop() {
      unwatch();
      if (followed.get(draft) === source) followed.delete(draft);
      renderSoon();
    },
  };
  followed.set(draft, source);
  return source;
}

/** With `takesOver`, the draft replaces any other that has its key. */
function update(draft: OpenDraft, takesOver: boolean): void {
  const options = followed.get(draft)?.options;
  if (!options) return;
  const topic = topicOf(draft) ?? startTopic(draft);
  if (takesOver && topic.draft !== draft) {
    if (topic.draft.isDeleted()) Object.assign(topic, blankSlate());
    if (topic.unheard?.key === draft.key) topic.unheard = undefined;
    topic.draft = draft;
  }
  if (topic.draft === draft) topic.options = options;
  if (draft.status === "ready" && !draft.isDeleted()) {
    for (const issue of draft.issues) topic.issues.set(spell(issue), issue);
  }
  renderSoon();
}

function delayConflict(topic: Topic | undefined): void {
  if (!topic) return;
  topic.isConflictFresh = true;
  setTimeout(() => {
    topic.isConflictFresh = false;
    renderSoon();
  }, CONFLICT_DELAY);
}

function topicOf({ store, key }: OpenDraft): Topic | undefined {
  return [...topics.keys()].find(({ draft }) => draft.store === store && draft.key === key);
}

function blankSlate() {
  return { issues: new Map(), dismissed: new Set(), otherLines: [], unheard: undefined };
}

function startTopic(draft: OpenDraft): Topic {
  const topic: Topic = { id: ++topicCount, draft, options: {}, ...blankSlate() };
  topics.set(topic, draft.store.onDelete(renderSoon));
  void findOtherLines(topic);
  return topic;
}

/** A separate draft that is outdated holds work from an earlier release, as after a rollback. */
async function findOtherLines(topic: Topic): Promise<void> {
  const { store, key } = topic.draft;
  const listed = await store.list(key).catch(() => []);
  topic.otherLines = listed
    .filter(({ copyOf, state }) => copyOf === key && state === "outdated")
    .map((separate) => separate.key);
  renderSoon();
}

/** Waiting lets an app stop one draft and show its successor, without the notice going between. */
function renderSoon(): void {
  if (isRenderDue) return;
  isRenderDue = true;
  queueMicrotask(() => {
    isRenderDue = false;
    for (const [topic, unwatch] of topics) {
      if (followed.has(topic.draft)) continue;
      unwatch();
      topics.delete(topic);
    }
    // A listener that stays would keep the page out of some browsers' back/forward cache.
    if ([...topics.keys()].some(hasUnsavedWork)) addEventListener("beforeunload", askToStay);
    else removeEventListener("beforeunload", askToStay);
    render();
  });
}

function hasUnsavedWork({ draft }: Topic): boolean {
  const isOnlyInPage = unsettled(draft.conflicts).some(({ persisted }) => !persisted);
  return !draft.isDeleted() && (!!unsavedWork(draft) || isOnlyInPage);
}

function askToStay(event: Event): void {
  if ([...topics.keys()].some(hasUnsavedWork)) event.preventDefault();
}

function render(): void {
  const reports = [...topics.keys()]
    .map((topic) => ({ topic, news: newsOf(topic) }))
    .filter(({ news }) => news.length);
  const last = reports.at(-1);
  if (!last) {
    view?.remove();
    view = undefined;
    return;
  }
  const { options } = last.topic;
  const strings = stringsOf(options);
  // A failed save must be in view, however many drafts have something to say.
  reports.sort((a, b) => +!!b.topic.draft.failedSave - +!!a.topic.draft.failedSave);
  const all = reports.flatMap(({ news }) => news);
  const updated = reports.filter(({ news }) => news.some(({ issues }) => issues)).length;
  const first = all[0]?.heading as string;
  const reviewable = reports.find(({ topic }) => isReviewable(topic))?.topic;
  const withCopies = reports
    .filter(({ news }) => news.some(({ leadsToCopies }) => leadsToCopies))
    .map(({ topic }) => topic);
  view ??= new NoticeView({ onSeen: acknowledge, onDismiss: dismiss });
  view.show(options, {
    heading: updated && first !== strings.notSavedHeading ? strings.issuesHeading(updated) : first,
    items: reports.flatMap(({ topic, news }) =>
      news.map((item) => ({
        ...item,
        topic: topic.id,
        draft: reports.length > 1 ? title(topic) : undefined,
      })),
    ),
    issues: all.flatMap(({ issues = [] }) => issues),
    link: reviewable
      ? { label: strings.review, run: () => review(reviewable) }
      : withCopies[0] && { label: strings.seeCopies, run: () => browse(withCopies, options) },
  });
}

function isReviewable({ draft, dismissed }: Topic): boolean {
  return !draft.isDeleted() && conflictsOf(draft).some(({ id }) => !dismissed.has(id));
}

async function review(topic: Topic): Promise<void> {
  const { draft, options } = topic;
  const offered = { ...draft, conflicts: conflictsOf(draft) };
  const [outcome] = await showRecovery(draft.store, [offered], options);
  const opened = new Set([...(outcome?.conflicts ?? []), outcome].map((one) => one?.draft));
  for (const one of opened) if (one?.status === "ready") handOver(topic, one);
  await findOtherLines(topic);
}

async function browse(among: Topic[], options: NoticeOptions): Promise<void> {
  const scopes = among.map(({ draft: { store, key }, options }) => ({ store, key, options }));
  const { draft } = await listCopies(scopes, options);
  if (draft) {
    const family = await draft.store.list(draft.key).catch(() => []);
    const isRelated = ({ draft: { store, key } }: Topic) =>
      store === draft.store && family.some((member) => member.key === key);
    handOver(among.find(isRelated) ?? (among[0] as Topic), draft);
  }
  await Promise.all(among.map(findOtherLines));
}

function handOver(topic: Topic, opened: ReadyDraft): void {
  // These issues were about the text that the copy has replaced.
  if (opened.key === topic.draft.key) topic.issues.clear();
  if (topic.options.onOpen) topic.options.onOpen(opened);
  else topic.unheard = opened;
  renderSoon();
}

function acknowledge(): void {
  for (const { draft } of topics.keys()) {
    if (draft.status === "ready" && draft.issues.length) draft.acknowledge();
  }
}

function dismiss(): void {
  acknowledge();
  for (const topic of topics.keys()) {
    for (const subject of newsOf(topic).flatMap(({ subjects }) => subjects)) {
      topic.dismissed.add(subject);
    }
  }
  render();
}

function title({ draft, options }: Topic): string | undefined {
  if (draft.isDeleted()) return;
  return titleOf(options, draft.key, () => draft.wrapper ?? (draft as ReadyDraft).document);
}
