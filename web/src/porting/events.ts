// What `onEvent` reports. Events are built here alone, so that none holds a key or any content.
import type { Issue, PortsideEvent } from "../types.js";
import type { Domain } from "./domain.js";

interface Happened {
  status: string;
  fromVersion?: number;
  issues?: Issue[];
}

export type Emit = (
  type: PortsideEvent["type"],
  domain: Domain,
  happened: Happened,
  milliseconds: number,
) => void;

export function createEvents() {
  const listeners = new Set<(event: PortsideEvent) => void>();
  const emit: Emit = (type, domain, { status, fromVersion, issues = [] }, milliseconds) => {
    for (const listener of listeners) {
      const event = {
        type,
        domain: domain.id,
        status,
        fromVersion: fromVersion ?? null,
        toVersion: domain.current,
        issueCodes: [...new Set(issues.map(({ code }) => code))],
        milliseconds,
      };
      // The listener runs apart from our work, so that one which throws cannot fail an open.
      queueMicrotask(() => listener(event));
    }
  };
  function onEvent(listener: (event: PortsideEvent) => void): () => void {
    listeners.add(listener);
    return () => listeners.delete(listener);
  }
  return { emit, onEvent };
}

/** Gives a function that says how many milliseconds have passed. */
export function startTimer(): () => number {
  const started = performance.now();
  return () => performance.now() - started;
}
