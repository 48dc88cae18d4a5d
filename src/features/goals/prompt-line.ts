import { Refusal } from "../../core/errors.ts";

export interface TypedCommand {
  verb: "set" | "stop" | "more";
  /** The options by name, and the text. */
  input: Record<string, string | boolean>;
}

const OPENING = /^\s*(?:[/!]?tactful\s+goal|\/goal)(?=\s|$)/i;
const VALUED = "until|tries|for|timeout";
const SWITCHES = "todos|checks";
const NEXT_OPTION = new RegExp(`(?:^|\\s)--(?:(${SWITCHES})(?=\\s|$)|(${VALUED})(?:=|\\s+|$))`, "i");
/** Autocorrection makes one long dash of two. */
const JOINED_DASHES = new RegExp(`(?<=\\s)[–—](?=(?:${SWITCHES}|${VALUED})\\b)`, "gi");
const QUOTED = /^(?:"((?:\\.|[^"\\])*)"|'([^']*)'|`([^`]*)`|[“„]([^”“]*)[”“])(?=\s|$)/;
const LONGEST_LINE = 10_000;

/**
 * A goal that the person types as a prompt. Only the first line counts, so nothing pasted below it can give a command
 * to run. No shell reads that line: an apostrophe is text, and a command needs no quotes.
 */
export function readPromptLine(prompt: string): TypedCommand | undefined {
  const opening = OPENING.exec(prompt.slice(0, 200))?.[0];
  if (opening === undefined) return undefined;
  const line = /^.*/.exec(prompt.slice(opening.length, LONGEST_LINE))?.[0] ?? "";
  let rest = line.replace(JOINED_DASHES, "--").trim();
  const input: TypedCommand["input"] = {};
  const words: string[] = [];
  for (let option = NEXT_OPTION.exec(rest); option; option = NEXT_OPTION.exec(rest)) {
    const name = (option[1] ?? option[2] ?? "").toLowerCase();
    if (name in input) throw new Refusal(`--${name} is given twice. Put the command in quotes.`);
    words.push(rest.slice(0, option.index));
    rest = rest.slice(option.index + option[0].length);
    if (option[1]) input[name] = true;
    else [input[name], rest] = takeValue(rest, name === "until");
  }
  const written = [...words, rest].join(" ").trim();
  const text = takeQuoted(written)?.[1] === "" ? (takeQuoted(written)?.[0] ?? "") : written;
  const verb = text.toLowerCase();
  if (!input.until && !input.todos && !input.checks && (verb === "stop" || verb === "more")) return { verb, input };
  // Without an option it may be a question about goals, or the host's own command.
  const isOther = Object.keys(input).length === 0 && (text === "" || text.includes("?") || !/tactful/i.test(opening));
  return isOther ? undefined : { verb: "set", input: { ...input, text } };
}

function takeQuoted(text: string): [value: string, rest: string] | undefined {
  const [whole, double, ...others] = QUOTED.exec(text) ?? [];
  if (whole === undefined) return undefined;
  return [double?.replace(/\\(["\\$`])/g, "$1") ?? others.join(""), text.slice(whole.length)];
}

function takeValue(text: string, isCommand: boolean): [value: string, rest: string] {
  const end = text.search(isCommand ? NEXT_OPTION : /\s/);
  return takeQuoted(text) ?? (end < 0 ? [text, ""] : [text.slice(0, end), text.slice(end)]);
}
