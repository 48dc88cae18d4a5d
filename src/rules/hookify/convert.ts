import { Document, isCollection, visit } from "yaml";
import { Refusal } from "../../core/errors.ts";
import { CURLY_QUOTE } from "../markdown.ts";
import type { Fields, HookifyRule } from "./read.ts";

export interface Converted {
  /** The text of a rule file. */
  markdown: string;
  /** Where it will not do quite what it did. */
  notes: string[];
}

type Event = (typeof EVENTS)[number];
type PatternSet = { all?: string[]; none?: string[] };

const EVENTS = ["bash", "file", "prompt", "stop", "all"] as const;
const EDITING_TOOLS = ["Edit", "Write", "MultiEdit"];
/** The key that takes each of hookify's fields. Any other field is an argument of the tool. */
const KEYS = new Map([
  ["command", "line"],
  ["file_path", "path"],
  ...["new_text", "new_string", "content", "user_prompt", "prompt"].map((field) => [field, "text"] as const),
]);

/** Refuses, with the reason, a rule that has no equal here. */
export function convertHookifyRule({ fields, conditions, message }: HookifyRule): Converted {
  const notes: string[] = [];
  const event = eventOf(fields, conditions);
  const blocks = fields.action?.toLowerCase() === "block";
  if (!/^(warn|block|)$/i.test(fields.action ?? "")) notes.push(`hookify took the action "${fields.action}" for warn.`);
  if (!/^(true|false|)$/i.test(fields.enabled ?? "")) notes.push(`hookify took enabled: ${fields.enabled} for true.`);
  const implied = fields.pattern ? [{ field: event === "bash" ? "command" : "content", pattern: fields.pattern }] : [];
  const tests = conditions.length > 0 ? conditions : implied;
  if (tests.length === 0) throw new Refusal("It has neither a pattern nor conditions, so it never fired.");

  const keys = conditionsOf(tests, notes);
  const trigger =
    event === "prompt" || event === "stop"
      ? onTurn(event, keys, blocks, notes)
      : {
          on: "tool.requested",
          if: { ...toolsOf(event, fields, keys, notes), ...keys },
          verdict: blocks ? "deny" : "warn",
        };
  const document = new Document({ ...trigger, enabled: fields.enabled?.toLowerCase() === "false" ? false : undefined });
  visit(document, {
    Pair(_, { key, value }) {
      if (String(key) === "tool" && isCollection(value)) value.flow = true;
    },
    Scalar(_, scalar) {
      if (CURLY_QUOTE.test(String(scalar.value))) scalar.type = "QUOTE_SINGLE";
    },
  });
  const frontMatter = document.toString({ lineWidth: 0, singleQuote: true, flowCollectionPadding: false });
  return {
    markdown: `---\n${frontMatter}---\n${message || `This meets the rule ${fields.name ?? "as imported"}.`}\n`,
    notes,
  };
}

function eventOf({ event: written = "all" }: Fields, conditions: Fields[]): Event {
  const event = EVENTS.find((known) => known === written.toLowerCase());
  if (!event) throw new Refusal(`hookify has no event "${written}". It has ${EVENTS.join(", ")}.`);
  return event === "all" && conditions.some(({ field }) => field?.toLowerCase() === "user_prompt") ? "prompt" : event;
}

function onTurn(event: "prompt" | "stop", keys: Record<string, unknown>, blocks: boolean, notes: string[]): object {
  const { text, ...others } = keys;
  if (Object.keys(others).length > 0) throw new Refusal(`It asks a ${event} about a tool call, so it never fired.`);
  const toAgent = { to: "agent", on_interrupt: "skip" };
  if (event === "prompt") {
    notes.push(
      `Its text goes to the agent, with the prompt.${blocks ? " As in hookify, the prompt is not stopped." : ""}`,
    );
    return { on: "prompt.submitted", if: { text }, ...toAgent };
  }
  notes.push(
    blocks
      ? "Its pattern is matched with the agent's reply, and it continues a turn once, not without end."
      : "Its pattern is matched with the agent's reply, and its text goes to your inbox.",
  );
  const condition = { outcome: "completed", text: text === "/.*/i" ? undefined : text };
  return { on: "turn.ended", if: condition, ...(blocks ? { ...toAgent, moment: "continue" } : { priority: "low" }) };
}

function toolsOf(event: Event, { tool_matcher }: Fields, keys: Record<string, unknown>, notes: string[]): object {
  const isOnPathAlone = Object.keys(keys).join() === "path";
  if (!tool_matcher || tool_matcher === "*") {
    if (event === "bash" && (keys.path || keys.text))
      throw new Refusal("It asks a command about an edit, so it never fired.");
    if (event === "file" && keys.line) throw new Refusal("It asks an edit about a command, so it never fired.");
    if (event === "all" && keys.text)
      notes.push("As in hookify, its pattern is matched only with what an edit writes.");
    if (event === "file" && isOnPathAlone) notes.push("As in hookify, it also holds when such a file is read.");
    if (event === "bash" || keys.line) return { tool: "shell" };
    // hookify gives every rule to the tools that it has no event for, and reading has a `file_path` too.
    return keys.text ? { tool: "edit" } : event === "file" || keys.path ? { tool: ["edit", "read"] } : {};
  }
  const barred = event === "bash" ? EDITING_TOOLS : event === "file" ? ["Bash"] : [];
  const names = tool_matcher.split("|").filter((name) => name !== "" && !barred.includes(name));
  if (names.length === 0) throw new Refusal(`The event ${event} never came with ${tool_matcher}, so it never fired.`);
  // A kind holds on every host, and a name only on those that use it.
  const takesEveryEdit = names.includes("Edit") && names.includes("Write");
  const kindOf = (name: string): string =>
    name === "Bash" ? "shell" : takesEveryEdit && EDITING_TOOLS.includes(name) ? "edit" : name;
  return { tool: [...new Set(names.map(kindOf))] };
}

function conditionsOf(tests: Fields[], notes: string[]): Record<string, unknown> {
  const sets = new Map<string, PatternSet>();
  for (const { field = "", operator = "regex_match", pattern = "" } of tests) {
    const name = KEYS.get(field.toLowerCase()) ?? `input.${field.replace(/^old_text$/i, "old_string")}`;
    if (field === "") throw new Refusal("One of its conditions names no field, so it never fired.");
    if (/^transcript$/i.test(field)) {
      throw new Refusal("No condition searches the transcript. To ask for a test run, enable untested_changes.");
    }
    if (/^reason$/i.test(field)) throw new Refusal("Hosts give no reason for a stop, so there is nothing to match.");
    const set = sets.get(name) ?? {};
    const side = operator.toLowerCase() === "not_contains" ? "none" : "all";
    sets.set(name, { ...set, [side]: [...(set[side] ?? []), expressionOf(operator, pattern, name === "text")] });
  }
  const keys: Record<string, unknown> = {};
  for (const [name, set] of sets) {
    // Alone, a path would be taken for a glob.
    const value = name !== "path" && !set.none && set.all?.length === 1 ? set.all[0] : set;
    const argument = /^input\.(.*)/.exec(name)?.[1];
    if (argument) notes.push(`It holds only on hosts whose tool has an argument named ${argument}.`);
    Object.assign(keys, argument ? { input: { ...(keys.input as object), [argument]: value } } : { [name]: value });
  }
  return keys;
}

/** hookify's patterns ignore letter case, and its other operators do not. */
function expressionOf(operator: string, pattern: string, mayEndInNewline: boolean): string {
  const literal = pattern.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&") || "(?:)";
  switch (operator.toLowerCase()) {
    case "regex_match":
      return `/${fromPython(pattern, mayEndInNewline) || "(?:)"}/i`;
    case "contains":
    case "not_contains":
      return `/${literal}/`;
    case "equals":
      return `/^${literal}$/`;
    case "starts_with":
      return `/^${literal}/`;
    case "ends_with":
      return `/${literal}$/`;
    default:
      throw new Refusal(`hookify has no operator "${operator}", so it never fired.`);
  }
}

function fromPython(pattern: string, mayEndInNewline: boolean): string {
  const isMultiline = /^\(\?[is]*m/.test(pattern);
  const spellings = new Map([
    ["\\A", isMultiline ? "(?<![\\s\\S])" : "^"],
    ["\\Z", isMultiline ? "(?![\\s\\S])" : "$"],
    // Python's `$` also holds before a last line break.
    ["$", mayEndInNewline && !isMultiline ? "\\n?$" : "$"],
    ["(?P<", "(?<"],
  ]);
  return pattern.replace(
    /\\.|\[\^?\]?(?:\\.|[^\\\]])*\]|\$|\(\?P<|\(\?P=(\w+)\)|\{(,\d+)\}|\(\?#[^)]*\)/g,
    (token, group?: string, bound?: string) => {
      if (group) return `\\k<${group}>`;
      if (bound) return `{0${bound}}`;
      return token.startsWith("(?#") ? "" : (spellings.get(token) ?? token.replace(/^(\[\^?)\]/, "$1\\]"));
    },
  );
}
