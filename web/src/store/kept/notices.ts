// The issues of a write-back, kept until the user has seen them, since the next open ports nothing.
import type { Backend } from "../../storage/backend.js";
import { RESERVED, succeeds } from "../../storage/web.js";
import type { Issue } from "../../types.js";

const MOST_FOR_ONE_CODE = 50;

export type Notices = ReturnType<typeof createNotices>;

export function createNotices({ scope, notes, former }: Backend) {
  const inBrowser = `${RESERVED}notice:${scope}:`;
  // The app's storage may be localStorage under another name, so it has a prefix of its own.
  const home = { place: notes, prefix: former ? `${RESERVED}issues:` : inBrowser };
  const formerHome = former && { place: former.notes, prefix: inBrowser };

  async function readFrom({ place, prefix }: typeof home, key: string): Promise<Issue[]> {
    try {
      return [...JSON.parse((await place.getItem(prefix + key)) ?? "[]")];
    } catch {
      return [];
    }
  }

  async function read(key: string): Promise<Issue[]> {
    const issues = await readFrom(home, key);
    return formerHome ? union(await readFrom(formerHome, key), issues) : issues;
  }

  async function write(key: string, issues: Issue[]): Promise<void> {
    if (issues.length) await notes.setItem(home.prefix + key, JSON.stringify(sample(issues)));
    else await notes.removeItem(home.prefix + key);
    await formerHome?.place.removeItem(inBrowser + key);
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
      for (const { place, prefix } of formerHome ? [home, formerHome] : [home]) {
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
