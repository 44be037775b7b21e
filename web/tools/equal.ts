// Runs in the page, in place of Ajv's comparisons, which trip over keys such as `constructor`.
function canonical(value: unknown): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(canonical)}]`;
  const members = Object.entries(value).map(([key, item]) => JSON.stringify(key) + canonical(item));
  return `{${members.sort()}}`;
}

export function equal(left: unknown, right: unknown): boolean {
  return typeof left === "object" ? canonical(left) === canonical(right) : left === right;
}

export function repeats(items: unknown[]): boolean {
  return new Set(items.map(canonical)).size < items.length;
}

export function codePoints(text: string): number {
  return text.length - (text.match(/[\ud800-\udbff][\udc00-\udfff]/g)?.length ?? 0);
}

/** V8 takes the middle of an emoji for the end, when that is spelled as the other runtimes need. */
export function pattern(source: string): RegExp {
  return new RegExp(source.split("(?![\\s\\S])").join("$"), "u");
}
