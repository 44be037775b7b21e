import type { Backend } from "../storage/backend.js";

/** Gives undefined where the app's own storage cannot give a text, such as for a Blob. */
export async function textOrNothing({ storage, isTheApps }: Backend, key: string) {
  try {
    return await storage.getItem(key);
  } catch (error) {
    if (isTheApps) return undefined;
    throw error;
  }
}
