import { isDeepStrictEqual } from "node:util";
import { messageOf, Refusal } from "../../core/errors.ts";
import type { SettingsEdit } from "../host.ts";
import { isReadOnly, readText } from "./files.ts";

/** How a settings file was changed, so that it can be changed back to the byte. */
export interface Addition {
  text: string;
  /** What stood in its place. */
  replaces?: string | undefined;
  /** The file did not exist. */
  created: boolean;
}

/** The settings with Tactful's entry, or undefined if they have it already. */
export function withEntry(edit: SettingsEdit): { content: string; addition: Addition } | undefined {
  return editing(edit, (mark, text, exists) => {
    if (!isBlank(text) && edit.isIn(text)) return undefined;
    const { content, added, replaces } = inserted(edit, text);
    const entry = `\`${added.trim().replace(/\s+/g, " ")}\``;
    if (!isInOnceParsed(edit, content)) throw new Error(`its layout leaves no place for ${entry}. Add that yourself`);
    if (isReadOnly(edit.path)) {
      throw new Error(`it is read-only. Make it writable, or add ${entry} yourself`);
    }
    return { content: mark + content, addition: { text: added, replaces, created: !exists } };
  });
}

/** The settings without Tactful's entry, or undefined if they do not have it. */
export function withoutEntry(edit: SettingsEdit, addition: Addition | undefined): string | undefined {
  return editing(edit, (mark, text) => {
    if (isBlank(text) || !edit.isIn(text)) return undefined;
    if (isReadOnly(edit.path))
      throw new Error("it is read-only. Make it writable, or take out Tactful's entry yourself");
    const original = text.replace(addition?.text ?? "", addition?.replaces ?? "");
    if (differsByEntryAlone(edit, original, text)) return mark + original;
    const restored = edit.remove(text);
    if (edit.isIn(restored)) throw new Error("Tactful's entry has been rewritten, and must be taken out by hand");
    return mark + restored;
  });
}

function isBlank(text: string): boolean {
  return text.trim() === "";
}

function inserted(edit: SettingsEdit, text: string): { content: string; added: string; replaces?: string | undefined } {
  const base = isBlank(text) ? text + edit.empty : text;
  const { at, text: entry, replaces } = edit.insertion(base);
  const content = base.slice(0, at) + entry + base.slice(at + (replaces?.length ?? 0));
  return { content, replaces, added: isBlank(text) ? content.slice(text.length) : entry };
}

/** A valid file can be laid out so that the insertion spoils it, as TOML's inline tables are closed to more keys. */
function isInOnceParsed(edit: SettingsEdit, content: string): boolean {
  try {
    return edit.isIn(content);
  } catch {
    return false;
  }
}

function differsByEntryAlone(edit: SettingsEdit, without: string, current: string): boolean {
  try {
    return isDeepStrictEqual(edit.parse(inserted(edit, without).content), edit.parse(current));
  } catch {
    return false;
  }
}

/** Gives `work` the file's byte-order mark and its text, and turns whatever goes wrong into a refusal. */
function editing<Result>(edit: SettingsEdit, work: (mark: string, text: string, exists: boolean) => Result): Result {
  try {
    const content = readText(edit.path);
    const mark = content?.startsWith("\ufeff") ? "\ufeff" : "";
    return work(mark, content?.slice(mark.length) ?? "", content !== undefined);
  } catch (error) {
    throw new Refusal(`Cannot edit ${edit.path}: ${messageOf(error)}. Nothing was changed.`);
  }
}
