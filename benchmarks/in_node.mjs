// Prints the milliseconds of a process's first port, and the median of its next five.
import { deepStrictEqual } from "node:assert";
import { json } from "node:stream/consumers";
import { pathToFileURL } from "node:url";

const { portText } = await import(pathToFileURL(process.argv[2]));
const { domain, text, expected } = await json(process.stdin);

async function time() {
  const started = performance.now();
  const { document } = await portText(domain, text);
  const elapsed = performance.now() - started;
  deepStrictEqual(document, JSON.parse(expected));
  return elapsed;
}

const first = await time();
const next = [];
while (next.length < 5) next.push(await time());
console.log(JSON.stringify([first, next.sort((a, b) => a - b)[2]]));
