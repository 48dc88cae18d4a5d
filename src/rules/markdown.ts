import { isMap, isPair, LineCounter, parseDocument, type Scalar, visit } from "yaml";
import * as z from "zod";
import { conditionsSchema } from "../compile/conditions.ts";
import { GUARD_EVENT, type Rule, ruleFields } from "../compile/rule.ts";
import { fillIn } from "../conditions/index.ts";
import { slashed } from "../conditions/patterns.ts";
import type { Matched } from "../core/conditions.ts";
import { Refusal } from "../core/errors.ts";
import { clip } from "../core/text.ts";
import { InvalidValue, inSchemaCase, isTable, validate } from "../core/validation.ts";
import { shellCheck, shellFields } from "./shell.ts";
import { compileFileRule, type RuleFile, type Vocabulary } from "./vocabulary.ts";

const FRONT_MATTER = /^(\s*---[ \t]*\n)([\s\S]*?)^(?:---|\.\.\.)[ \t]*$/m;

/** A condition that starts with one must stand in real quotes. */
export const CURLY_QUOTE = /^[“„‘]/;

const LONGEST_KEY = 1000;

const frontMatter = z.strictObject({ ...ruleFields.partial().shape, ...shellFields });

/** Empty if there is none. */
export function frontMatterOf(saved: string): string {
  return FRONT_MATTER.exec(withUnixLines(saved))?.[2] ?? "";
}

/** Whether it looks meant as a guard, even if it cannot be parsed. */
export function mayGuard(saved: string): boolean {
  const fields = frontMatterOf(saved).toLowerCase();
  return fields.includes(GUARD_EVENT) || /^verdict:/m.test(fields);
}

function withUnixLines(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}

/** A Markdown rule, or a shell rule if its front matter has `run`. A refusal names the file and the line. */
export function parseMarkdownRule(saved: string, { path, name }: RuleFile, vocabulary: Vocabulary): Rule {
  const text = withUnixLines(saved);
  const match = FRONT_MATTER.exec(text);
  if (match?.index !== 0) {
    throw new Refusal(`${path}:1: A rule starts with front matter between two lines of ---, such as "on: turn.ended".`);
  }
  const [whole, opening = "", yaml = ""] = match;
  const lineCounter = new LineCounter();
  // Text that was copied from a web page has no-break spaces, which nobody can see.
  const document = parseDocument(yaml.replaceAll("\u00a0", " ").replace(/^manual(?=\s*(#.*)?$)/im, "manual: true"), {
    lineCounter,
    prettyErrors: false,
  });
  const placeOf = (offset = 0): string =>
    `${path}:${opening.split("\n").length - 1 + lineCounter.linePos(offset).line}`;
  const [syntaxError] = document.errors;
  if (syntaxError) {
    const hint = syntaxError.code === "BAD_DQ_ESCAPE" ? " Put a pattern in single quotes." : "";
    throw new Refusal(`${placeOf(syntaxError.pos[0])}: This is not valid YAML: ${syntaxError.message}.${hint}`);
  }
  visit(document, {
    Alias(_, alias) {
      if (alias.resolve(document)) return;
      throw new Refusal(
        `${placeOf(alias.range?.[0])}: This is not valid YAML: a value that starts with * needs quotes.`,
      );
    },
    Scalar(role, { type, value, range }, ancestors) {
      const keys = ancestors.filter(isPair).map(({ key }) => String(key).toLowerCase());
      const slip = role !== "key" && type === "PLAIN" && slipIn(keys.join("."), String(value));
      if (slip) throw new Refusal(`${placeOf(range?.[0])}: ${slip}`);
    },
  });

  try {
    const written = inSchemaCase(frontMatter, document.toJS() ?? {});
    return ruleFrom(written, text.slice(whole.length).trim(), { path, name }, vocabulary);
  } catch (error) {
    if (!(error instanceof InvalidValue)) throw error;
    throw new Refusal(`${placeOf(offsetOf(document.contents, error.path))}: ${error.message}`);
  }
}

/** What is valid YAML, but would make a condition that never holds. */
function slipIn(path: string, value: string): string | undefined {
  if (/^(if|unless)\./.test(path) && CURLY_QUOTE.test(value)) return "Curly quotes are no quotes here. Use ' instead.";
  const isList = /^(if|unless)\.(tool|command|path|branch)$/.test(path) && value.includes(", ") && !slashed(value);
  return isList ? "Put several values in brackets, as in [a, b], or one that has a comma in quotes." : undefined;
}

/** Where the innermost key of the path that is written stands. */
function offsetOf(node: unknown, [name, ...inner]: string[]): number | undefined {
  const pairs = isMap<Scalar>(node) ? node.items : [];
  const pair = pairs.find(({ key }) => String(key?.value).toLowerCase() === name?.toLowerCase());
  return pair && (offsetOf(pair.value, inner) ?? pair.key.range?.[0]);
}

function ruleFrom(written: unknown, body: string, file: RuleFile, vocabulary: Vocabulary): Rule {
  if (isTable(written) && "event" in written) {
    const message = "This is hookify's key. Use on, or convert hookify's files with `tactful rule import hookify`.";
    throw new InvalidValue({ path: ["event"], message });
  }
  const stray = Object.keys(conditionsSchema.shape).find((key) => isTable(written) && key in written);
  if (stray) throw new InvalidValue({ path: [stray], message: "It belongs under if or unless, indented." });
  const { on, run, when, match, mid_turn } = validate(frontMatter, written);
  const { run: _run, when: _when, match: _match, on: _on, ...fields } = written as Record<string, unknown>;
  if (body === "") throw new InvalidValue({ path: [], message: "The rule has no text after its front matter." });
  if (run === undefined && (when || match)) {
    throw new InvalidValue({ path: [when ? "when" : "match"], message: "This needs a command to judge: add run." });
  }
  const trigger = on?.length === 1 && on[0]?.toLowerCase() === "manual" ? { manual: true } : { on };
  // What is said of one file must not replace what was said of another.
  const isPerFile = /\{\{ *path *\}\}/.test(`${run} ${body}`) || Boolean(run && mid_turn);
  const keyOf = ({ paths }: Matched): string | undefined =>
    isPerFile ? clip(paths.join(" "), LONGEST_KEY) : undefined;
  const check: Rule["check"] =
    run !== undefined
      ? shellCheck({ run, when, match }, body, { keyOf, isFeedback: mid_turn ?? false })
      : body.includes("{{")
        ? ({ matched }) => ({ text: fillIn(body, matched), key: keyOf(matched) })
        : () => ({ text: body });
  const rule = compileFileRule({ ...fields, ...trigger, check }, file, vocabulary);
  if (rule.guard && !rule.guard.verdict) {
    throw new InvalidValue({ path: ["on"], message: "A guard needs a verdict: deny, ask or warn." });
  }
  return { ...rule, reachesHosts: rule.to === "agent", text: body, isPlain: run === undefined };
}
