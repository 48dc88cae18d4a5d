import { hash } from "node:crypto";

/** A short, stable stand-in for a JSON value. The order of an object's keys does not matter. */
export function digest(value: unknown): string {
  return hash("sha256", JSON.stringify(value, withSortedKeys) ?? "", "base64url").slice(0, 22);
}

function withSortedKeys(_key: string, value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}
