import { Refusal, unknownWord } from "../core/errors.ts";
import { claudeCode } from "./claude-code/index.ts";
import { codex } from "./codex/index.ts";
import { gemini } from "./gemini/index.ts";
import type { Host } from "./host.ts";
import { opencode } from "./opencode/index.ts";
import { pi } from "./pi/index.ts";

export const hosts: readonly Host[] = [claudeCode, codex, gemini, opencode, pi];

/** A host goes by its name, its command or its title: `claude-code`, `claude`, `gemini-cli`. */
export function findHost(word: string): Host | undefined {
  const wanted = word.toLowerCase();
  return hosts.find(({ name, command, title }) =>
    [name, command, title.toLowerCase().replace(" ", "-")].includes(wanted),
  );
}

export function hostNamed(word: string): Host {
  const host = findHost(word);
  const names = hosts.map(({ name }) => name);
  if (!host) throw new Refusal(`${unknownWord("host", word, names)} The hosts are ${names.join(", ")}.`);
  return host;
}
