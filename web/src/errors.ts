import type { Failure, FailureStatus } from "./types.js";

/** A version as the document spells it. */
export type Label = number | string | (number | string | null)[];

export interface Violation {
  /** A JSON Pointer. */
  path: string;
  message: string;
}

/** Why a draft did not open. The fields are those of the Python errors, in camel case. */
export class PortingError extends Error {
  override name = "PortingError";
  declare domain?: string;
}

export class PortingTooOldError extends PortingError {
  override name = "PortingTooOldError";
  declare claimedVersion: Label;
  declare minSupportedVersion: Label;
}

export class PortingTooNewError extends PortingError {
  override name = "PortingTooNewError";
  declare claimedVersion: Label;
  declare currentVersion: Label;
}

export class PortingValidationError extends PortingError {
  override name = "PortingValidationError";
  declare claimedVersion: Label | null;
  declare errors: Violation[];
}

/** If the porter raised, `cause` is its traceback. */
export class PorterFailedError extends PortingError {
  override name = "PorterFailedError";
  declare fromVersion: Label | null;
  declare errors: Violation[];
}

export class PortingRefusedError extends PortingError {
  override name = "PortingRefusedError";
  declare fromVersion: Label;
  declare code: string;
  declare details: unknown;
}

/** A write did not happen, and the stored text is as it was. */
export class SaveError extends Error {
  override name = "SaveError";
  declare reason: "conflict" | "quota" | "invalid" | "part-unavailable" | "storage-unavailable";
  /** Where the fault is, for `invalid` and `part-unavailable`. */
  declare errors: Violation[];

  constructor(reason: SaveError["reason"], message: string, fields?: object) {
    super(message);
    Object.assign(this, { reason, errors: [] }, fields);
  }
}

const classes: Partial<Record<FailureStatus, typeof PortingError>> = {
  "too-old": PortingTooOldError,
  "too-new": PortingTooNewError,
  invalid: PortingValidationError,
  "porter-failed": PorterFailedError,
  refused: PortingRefusedError,
};

export function failure(status: FailureStatus, message: string, fields?: object): Failure {
  return { status, error: Object.assign(new (classes[status] ?? PortingError)(message), fields) };
}

export function conflict(key: string): SaveError {
  return new SaveError("conflict", `${key} has changed since it was opened`);
}

export function signedOut(key: string): SaveError {
  return new SaveError("conflict", `${key} has been cleared or discarded since it was opened`);
}

export function asSaveError(cause: unknown, what = "Not saved"): SaveError {
  if (cause instanceof SaveError) return cause;
  const isFull = (cause as Error | null)?.name === "QuotaExceededError";
  const message = `${what}: ${isFull ? "storage is full" : cause}`;
  return new SaveError(isFull ? "quota" : "storage-unavailable", message, { cause });
}

export function describe({ path, message }: Violation): string {
  return `at ${path.slice(0, 200) || "the top level"}: ${message}`;
}
