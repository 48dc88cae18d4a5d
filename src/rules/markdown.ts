import { distance } from "fastest-levenshtein";
import { isMap, isScalar, LineCounter, parseDocument, visit } from "yaml";
import * as z from "zod";
import { compileRule, type Rule, ruleFields } from "../compile/rule.ts";
import { Refusal } from "../core/errors.ts";
import type { Finding } from "../core/finding.ts";
import { InvalidValue, inSchemaCase, spelledAs, validate } from "../core/validation.ts";
import { shellCheck, shellFields } from "./shell.ts";

const FRONT_MATTER = /^(\s*---[ \t]*\n)([\s\S]*?)^(?:---|\.\.\.)[ \t]*$/m;

const frontMatter = z.strictObject({ ...ruleFields.partial().shape, ...shellFields });

export interface RuleFile {
  path: string;
  name: string;
}

/** Empty if there is none. */
export function frontMatterOf(saved: string): string {
  return FRONT_MATTER.exec(withUnixLines(saved))?.[2] ?? "";
}

function withUnixLines(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}

/** A Markdown rule, or a shell rule if its front matter has `run`. A refusal names the file and the line. */
export function parseMarkdownRule(saved: string, { path, name }: RuleFile, knownKinds: readonly string[]): Rule {
  const text = withUnixLines(saved);
  const match = FRONT_MATTER.exec(text);
  if (match?.index !== 0) {
    throw new Refusal(`${path}:1: A rule starts with front matter between two lines of ---, such as "on: turn.ended".`);
  }
  const [whole, opening = "", yaml = ""] = match;
  const lineCounter = new LineCounter();
  const document = parseDocument(yaml.replace(/^manual(?=\s*(#.*)?$)/im, "manual: true"), {
    lineCounter,
    prettyErrors: false,
  });
  const placeOf = (offset = 0): string =>
    `${path}:${opening.split("\n").length - 1 + lineCounter.linePos(offset).line}`;
  const [syntaxError] = document.errors;
  if (syntaxError) throw new Refusal(`${placeOf(syntaxError.pos[0])}: This is not valid YAML: ${syntaxError.message}.`);
  visit(document, {
    Alias(_, alias) {
      if (alias.resolve(document)) return;
      throw new Refusal(
        `${placeOf(alias.range?.[0])}: This is not valid YAML: a value that starts with * needs quotes.`,
      );
    },
  });

  try {
    const written = inSchemaCase(frontMatter, document.toJS() ?? {});
    return ruleFrom(written, text.slice(whole.length).trim(), { path, name }, knownKinds);
  } catch (error) {
    if (!(error instanceof InvalidValue)) throw error;
    const keys = isMap(document.contents) ? document.contents.items.map(({ key }) => key) : [];
    const key = keys.find(
      (node) => isScalar(node) && String(node.value).toLowerCase() === error.path[0]?.toLowerCase(),
    );
    throw new Refusal(`${placeOf(key?.range[0])}: ${error.message}`);
  }
}

function ruleFrom(written: unknown, body: string, file: RuleFile, knownKinds: readonly string[]): Rule {
  const { on, run, when, match } = validate(frontMatter, written);
  const { run: _run, when: _when, match: _match, on: _on, ...fields } = written as Record<string, unknown>;
  if (body === "") throw new InvalidValue({ path: [], message: "The rule has no text after its front matter." });
  if (run === undefined && (when || match)) {
    throw new InvalidValue({ path: [when ? "when" : "match"], message: "This needs a command to judge: add run." });
  }
  const trigger = on?.length === 1 && on[0]?.toLowerCase() === "manual" ? { manual: true } : { on };
  const check = run === undefined ? (): Finding => ({ text: body }) : shellCheck({ run, when, match }, body);
  const rule = compileFileRule({ ...fields, ...trigger, check }, file, knownKinds);
  return { ...rule, reachesHosts: rule.to === "agent", text: body, isPlain: run === undefined };
}

/** The checks that every rule in a file gets, whatever its language. */
export function compileFileRule(definition: object, { path, name }: RuleFile, knownKinds: readonly string[]): Rule {
  const rule = compileRule({ name, ...definition }, path);
  if (rule.name !== name) {
    throw new InvalidValue({ path: ["name"], message: `A rule is named after its file. Did you mean "${name}"?` });
  }
  return { ...rule, on: rule.on.map((kind) => checkedKind(kind, knownKinds)) };
}

/** Scripts may emit any kind, so only a near miss of a known one counts as a typo. */
function checkedKind(written: string, knownKinds: readonly string[]): string {
  const kind = spelledAs(knownKinds, written);
  const meant = knownKinds.includes(kind) ? undefined : knownKinds.find((known) => distance(known, kind) <= 2);
  if (meant)
    throw new InvalidValue({ path: ["on"], message: `Unknown event kind "${written}". Did you mean "${meant}"?` });
  return kind;
}
