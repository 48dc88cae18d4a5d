// Expands words as far as the line itself allows.

import type { Word, WordPart } from "unbash";
import type { ShellState } from "./shell-state.ts";

/** Stands before whatever only a running shell could expand. No real argument can hold it. */
const UNKNOWN = "\0";
const MOST_BRACE_WORDS = 64;

export function isKnown(word: string): boolean {
  return !word.includes(UNKNOWN);
}

/** The word for people and patterns: what is unknown stands as it was written. */
export function asWritten(word: string): string {
  return isKnown(word) ? word : word.replaceAll(UNKNOWN, "");
}

/** The arguments that one word becomes. */
export function expand(word: Word, shell: ShellState): string[] {
  const { parts, text } = word;
  if (!parts) return [withHome(word.value, text, shell)];
  const { parameters } = shell.settings;
  if (parameters && /^("\$@"|\$[@*]|"\$\{@\}")$/.test(text)) return parameters;
  const [only] = parts;
  if (parts.length === 1 && (only?.type === "SimpleExpansion" || only?.type === "ParameterExpansion")) {
    const value = partValue(only, shell);
    return isKnown(value) ? value.split(/\s+/).filter(Boolean) : [value];
  }
  let words = [""];
  for (const part of parts) {
    const choices = part.type === "BraceExpansion" ? /^\{([^{}$`'"\\]*)\}$/.exec(part.text)?.[1]?.split(",") : [];
    const isList = choices && choices.length > 1 && choices.length * words.length <= MOST_BRACE_WORDS;
    const endings = isList ? choices : [partValue(part, shell)];
    words = words.flatMap((start) => endings.map((ending) => start + ending));
  }
  return words.map((value) => withHome(value, text, shell));
}

/** A word that is never split, such as an assignment's value. */
export function expandWhole(word: Word, shell: ShellState): string {
  return withHome(word.parts ? joined(word.parts, shell) : word.value, word.text, shell);
}

export function joined(parts: readonly WordPart[], shell: ShellState): string {
  return parts.map((part) => partValue(part, shell)).join("");
}

function withHome(value: string, written: string, shell: ShellState): string {
  return /^~(\/|$)/.test(written) ? (shell.variable("HOME") ?? "~") + value.slice(1) : value;
}

function partValue(part: WordPart, shell: ShellState): string {
  if ("value" in part) return part.value;
  if (part.type === "DoubleQuoted" || part.type === "LocaleString") return joined(part.parts, shell);
  const name = /^(\$\(pwd\)|`pwd`)$/.test(part.text) ? "PWD" : /^\$\{?(\w+)\}?$/.exec(part.text)?.[1];
  return (name && shell.variable(name)) ?? UNKNOWN + part.text;
}
