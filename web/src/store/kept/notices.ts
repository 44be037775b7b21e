// The issues of a write-back, kept until the user has seen them, since the next open ports nothing.
import type { Backend, Place } from "../../storage/backend.js";
import { RESERVED, succeeds } from "../../storage/web.js";
import type { Issue } from "../../types.js";

const MOST_FOR_ONE_CODE = 50;

export type Notices = ReturnType<typeof createNotices>;

export function createNotices({ scope, notes, former }: Backend) {
  const prefix = `${RESERVED}notice:${scope}:`;
  const places = former ? [notes, former.notes] : [notes];

  async function readFrom(place: Place, key: string): Promise<Issue[]> {
    try {
      return [...JSON.parse((await place.getItem(prefix + key)) ?? "[]")];
    } catch {
      return [];
    }
  }

  async function read(key: string): Promise<Issue[]> {
    const issues = await readFrom(notes, key);
    return former ? union(await readFrom(former.notes, key), issues) : issues;
  }

  async function write(key: string, issues: Issue[]): Promise<void> {
    if (issues.length) await notes.setItem(prefix + key, JSON.stringify(sample(issues)));
    else await notes.removeItem(prefix + key);
    await former?.notes.removeItem(prefix + key);
  }

  return {
    read,
    /** Says whether the issues are stored. */
    add: async (key: string, issues: Issue[]) =>
      !issues.length || succeeds(async () => write(key, union(await read(key), issues))),
    /** Without `issues`, all of them. */
    async remove(key: string, issues?: Issue[]): Promise<void> {
      const pending = await read(key);
      if (pending.length) await succeeds(() => write(key, without(pending, issues ?? pending)));
    },
    async forget(matches: (key: string) => boolean): Promise<void> {
      for (const place of places) {
        const names = (await place.keys(prefix)).filter(
          (name) => name.startsWith(prefix) && matches(name.slice(prefix.length)),
        );
        await Promise.all(names.map((name) => place.removeItem(name)));
      }
    },
  };
}

/** Past the limit for one code, issues are only counted, in `more` of the last that is kept. */
function sample(issues: Issue[]): Issue[] {
  const groups = new Map<string, Issue[]>();
  return issues.flatMap((issue) => {
    const group = groups.get(issue.code) ?? [];
    groups.set(issue.code, group);
    const last = group[MOST_FOR_ONE_CODE - 1];
    if (!last) return group[group.push({ ...issue }) - 1] as Issue;
    last.more = (last.more ?? 0) + 1 + (issue.more ?? 0);
    return [];
  });
}

export function union(known: Issue[], fresh: Issue[]): Issue[] {
  return [...without(known, fresh), ...fresh];
}

function without(issues: Issue[], others: Issue[]): Issue[] {
  const spell = (issue: Issue) => JSON.stringify({ ...issue, more: undefined });
  const spelled = new Set(others.map(spell));
  return issues.filter((issue) => !spelled.has(spell(issue)));
}
