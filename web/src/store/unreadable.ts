import type { Eventually } from "../types.js";

/** Gives undefined where the app's own storage holds something other than a text, such as a Blob. */
export async function orNoText(read: () => Eventually<string | null>) {
  try {
    return await read();
  } catch (error) {
    if (error instanceof TypeError) return undefined;
    throw error;
  }
}
