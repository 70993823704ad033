// Who is looking, and at which collection.

import { call } from "./api.js";

export const session = {
  /** What GetOwnKey answered. */
  key: null,
  collections: [],
  collection: "default",
  get mayWrite() {
    return this.key.role !== "ROLE_READ";
  },
};

/** A request about the present collection. */
export const here = (fields = {}) => ({ collection: session.collection, ...fields });

/** The collection and its counts. */
export async function status(signal) {
  const { collection, counts } = await call("Collection/GetCollection", here(), signal);
  const numbers = Object.entries(counts ?? {}).map(([name, count]) => [name, Number(count)]);
  return { ...collection, ...Object.fromEntries(numbers) };
}
