import { distance } from "fastest-levenshtein";
import { compileRule, type Rule } from "../compile/rule.ts";
import { InvalidValue, spelledAs } from "../core/validation.ts";

export interface RuleFile {
  path: string;
  name: string;
}

/** The names that a rule file is checked against. */
export interface Vocabulary {
  kinds: readonly string[];
  hosts: readonly { name: string; command: string; title: string; eventNames: Record<string, string> }[];
}

/** The checks that every rule in a file gets, whatever its language. */
export function compileFileRule(definition: object, { path, name }: RuleFile, vocabulary: Vocabulary): Rule {
  const { on } = definition as { on?: unknown };
  const kinds = on && [on].flat().map((kind) => (typeof kind === "string" ? checkedKind(kind, vocabulary) : kind));
  const rule = compileRule({ name, ...definition, on: kinds }, path);
  if (rule.name !== name) {
    throw new InvalidValue({ path: ["name"], message: `A rule is named after its file. Did you mean "${name}"?` });
  }
  for (const side of ["if", "unless"] as const) {
    for (const host of [rule.condition?.written[side]?.host ?? []].flat()) checkHost(host, side, vocabulary);
  }
  return rule;
}

/** Scripts may emit any kind, so only a host's name for an event, or a near miss of a known kind, is a mistake. */
function checkedKind(written: string, { kinds, hosts }: Vocabulary): string {
  const kind = spelledAs(kinds, written);
  if (kinds.includes(kind)) return kind;
  const refuse = (problem: string, meant: string): never => {
    throw new InvalidValue({ path: ["on"], message: `${problem} Did you mean "${meant}"?` });
  };
  for (const { title, eventNames } of hosts) {
    const meant = Object.entries(eventNames).find(([name]) => name.toLowerCase() === kind.toLowerCase())?.[1];
    if (meant) refuse(`"${written}" is ${title}'s name for an event.`, meant);
  }
  const nearest = kinds.find((known) => distance(known, kind) <= 2);
  return nearest ? refuse(`Unknown event kind "${written}".`, nearest) : kind;
}

/** Anyone may write an adapter, so here too only a near miss is a mistake. */
function checkHost(written: string, side: string, { hosts }: Vocabulary): void {
  const word = written.toLowerCase();
  const meant = hosts.find(({ name, command, title }) =>
    [name, command, title.toLowerCase()].some((known) => distance(known, word) <= (known.length > 4 ? 1 : 0)),
  );
  if (meant && meant.name !== word) {
    throw new InvalidValue({
      path: [side, "host"],
      message: `Unknown host "${written}". Did you mean "${meant.name}"?`,
    });
  }
}
