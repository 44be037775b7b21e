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

/** By decimal value, so that 19.99 is a multiple of 0.01, as schemas/comparisons.py decides it. */
export function isDecimalMultiple(value: number, divisor: number): boolean {
  const [digits, exponent] = decimal(value);
  const [unit, unitExponent] = decimal(divisor);
  const power = (from: number) => 10n ** BigInt(from - Math.min(exponent, unitExponent));
  return (digits * power(exponent)) % (unit * power(unitExponent)) === 0n;
}

/** 19.99 is [1999n, -2]. */
function decimal(value: number): [bigint, number] {
  const [mantissa = "", exponent = 0] = `${value}`.split("e");
  const [whole, fraction = ""] = mantissa.split(".");
  return [BigInt(whole + fraction), Number(exponent) - fraction.length];
}

/** V8 takes the middle of an emoji for the end, when that is spelled as the other runtimes need. */
export function pattern(source: string): RegExp {
  return new RegExp(source.split("(?![\\s\\S])").join("$"), "u");
}
