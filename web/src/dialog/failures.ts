// What the dialogs say about a draft or a copy that does not open.
import type { Draft, FailedDraft, Failure, FailureStatus } from "../types.js";
import { lookUp, type RecoveryOptions, shorten, stringsOf } from "./options.js";
import type { Strings } from "./strings.js";

const EXPLANATIONS = {
  "too-old": "tooOld",
  "too-new": "tooNew",
  invalid: "invalid",
  "porter-failed": "porterFailed",
  refused: "refused",
  "runtime-unavailable": "runtimeUnavailable",
  "storage-unavailable": "storageUnavailable",
} satisfies Record<FailureStatus, keyof Strings>;

const DETAILS_LENGTH = 4000;

export function isFailed<T, D>(draft: Draft<T, D>): draft is FailedDraft<T, D> {
  return draft.status !== "ready" && draft.status !== "missing";
}

export function explain({ status, error }: Failure, options: RecoveryOptions): string {
  const refusal = "code" in error && lookUp(options.refusals, String(error.code));
  return refusal || stringsOf(options)[EXPLANATIONS[status]];
}

export function technicalDetails(key: string, { status, error }: Failure): string {
  const fields = Object.entries({ key, status, ...error, cause: error.cause })
    .filter(([name, value]) => value != null && name !== "name" && name !== "message")
    .map(([name, value]) => `${name}: ${spell(value)}`);
  return shorten([String(error), "", ...fields].join("\n"), DETAILS_LENGTH);
}

function spell(value: unknown): string {
  return typeof value === "object" && !(value instanceof Error)
    ? JSON.stringify(value)
    : String(value);
}
