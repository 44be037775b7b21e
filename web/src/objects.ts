// The bundle's objects.js, for a database that holds objects rather than text.
import { describe } from "./errors.js";
import { valueViolation } from "./porting/json.js";
import type { Holder } from "./porting/pointers.js";
import type { DraftStorage, Eventually } from "./types.js";

export interface ObjectDatabase {
  /** This keeps the copies and sign-outs of two databases apart. */
  name: string;
  get(key: string): Eventually<unknown>;
  // biome-ignore lint/suspicious/noExplicitAny: It is given documents of any version.
  set(key: string, value: any): Eventually<unknown>;
  remove(key: string): Eventually<unknown>;
  keys(): Eventually<unknown[]>;
}

/** A store's `storage`. It refuses to open a record that would not come back whole from JSON. */
export function objectStorage(database: ObjectDatabase): DraftStorage {
  /** The store expects to read what it wrote, but an object has no spelling, such as 1.0 for 1. */
  const respelled = new Map<string, { written: string; read: string }>();

  return {
    name: database.name,
    // Our copies and notes are not documents, and would confuse the app's own queries.
    keepCopiesInBrowser: true,

    async getItem(key) {
      const value = await database.get(key);
      if (value === undefined || value === null) return null;
      const violation = valueViolation(value, withoutToJson);
      if (violation) {
        throw new TypeError(`The record is left as it is, because ${describe(violation)}`);
      }
      const text = JSON.stringify(value);
      const known = respelled.get(key);
      return known?.read === text ? known.written : text;
    },

    async setItem(key, written) {
      const value: unknown = JSON.parse(written);
      await database.set(key, value);
      const read = JSON.stringify(value);
      if (read === written) respelled.delete(key);
      else respelled.set(key, { written, read });
    },

    async removeItem(key) {
      await database.remove(key);
      respelled.delete(key);
    },

    keys: async () => (await database.keys()).filter((key) => typeof key === "string"),
  };
}

/** A Date would pass as its text, and be written back as a string. */
function withoutToJson(this: Holder, key: string): unknown {
  return this[key];
}
