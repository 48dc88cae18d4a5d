import type { Matched } from "../core/conditions.ts";
import { clip, printable } from "../core/text.ts";

const LONGEST_VALUE = 300;

/**
 * Puts in `{{path}}`, `{{command}}`, `{{tool}}`, `{{host}}`, `{{branch}}`, and any `more`. Other braces stay, and so
 * do these where the event has no such thing. What is put in is not read again.
 */
export function fillIn(text: string, { paths, ...matched }: Matched, more: Record<string, string> = {}): string {
  const values = new Map(Object.entries({ ...matched, path: paths.join(", ") || undefined }));
  return text.replace(/\{\{ *(\w+) *\}\}/g, (written, name: string) => {
    if (Object.hasOwn(more, name)) return more[name] ?? "";
    const value = values.get(name);
    return value === undefined ? written : printable(clip(value, LONGEST_VALUE));
  });
}
