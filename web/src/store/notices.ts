// The issues of a write-back, kept until the user has seen them: the next open ports nothing.
import type { Backend } from "../storage/backend.js";
import { attempt, RESERVED } from "../storage/web.js";
import type { Issue } from "../types.js";

const MOST_FOR_ONE_CODE = 50;

export type Notices = ReturnType<typeof createNotices>;

export function createNotices({ storage, notes }: Backend) {
  const prefix = `${RESERVED}notice:${storage.name ?? ""}:`;

  function read(key: string): Issue[] {
    return attempt(() => [...JSON.parse(notes.getItem(prefix + key) ?? "[]")]) ?? [];
  }

  /** Says whether the issues are stored. */
  function write(key: string, issues: Issue[]): boolean {
    const counts = new Map<string, number>();
    const sample = issues.filter(({ code }) => {
      counts.set(code, (counts.get(code) ?? 0) + 1);
      return (counts.get(code) as number) <= MOST_FOR_ONE_CODE;
    });
    const name = prefix + key;
    return !!attempt(() => [
      sample.length ? notes.setItem(name, JSON.stringify(sample)) : notes.removeItem(name),
    ]);
  }

  return {
    read,
    add: (key: string, issues: Issue[]) => !issues.length || write(key, union(read(key), issues)),
    remove(key: string, issues: Issue[]): void {
      const pending = read(key);
      if (pending.length) write(key, without(pending, issues));
    },
    forget(isKey: (key: string) => boolean): void {
      for (const name of attempt(notes.keys) ?? []) {
        if (name.startsWith(prefix) && isKey(name.slice(prefix.length))) notes.removeItem(name);
      }
    },
  };
}

export function union(known: Issue[], fresh: Issue[]): Issue[] {
  return [...without(known, fresh), ...fresh];
}

function without(issues: Issue[], others: Issue[]): Issue[] {
  const spelled = new Set(others.map((issue) => JSON.stringify(issue)));
  return issues.filter((issue) => !spelled.has(JSON.stringify(issue)));
}
