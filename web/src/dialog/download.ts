import { element } from "./dom.js";

const NAME_LENGTH = 100;
const URL_LIFETIME = 60_000;

export function download(name: string, text: string): void {
  // UTF-8 has no lone surrogates, and a Blob would replace them. In JSON the escape is equal.
  const encodable = text.replace(/\p{Cs}/gu, (half) => `\\u${half.charCodeAt(0).toString(16)}`);
  const href = URL.createObjectURL(new Blob([encodable], { type: "application/json" }));
  const file = `${name.replace(/[^\p{L}\p{N}_-]+/gu, "-").slice(0, NAME_LENGTH)}.json`;
  element("a", { href, download: file }).click();
  setTimeout(() => URL.revokeObjectURL(href), URL_LIFETIME);
}
