import { homedir } from "node:os";
import { styleText } from "node:util";
import { printable, printableJson, printableLines } from "../core/text.ts";

export interface JsonOption {
  json?: boolean;
}

export const JSON_OPTION = ["--json", "print JSON"] as const;

type Style = Parameters<typeof styleText>[0];

export function usesColour(stream: NodeJS.WriteStream = process.stdout): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  if (NO_COLOR) return false;
  return FORCE_COLOR ? FORCE_COLOR !== "0" : Boolean(stream.isTTY) && TERM !== "dumb";
}

/** Makes the text printable, and styles it where the terminal allows. */
export function paint(style: Style, text: string, stream: NodeJS.WriteStream = process.stdout): string {
  return usesColour(stream) && text !== ""
    ? styleText(style, printable(text), { validateStream: false })
    : printable(text);
}

/** Prints lines as they are: whatever came from outside must have been through `paint` or `printable`. */
export function print(...lines: string[]): void {
  process.stdout.write(lines.map((line) => `${line}\n`).join(""));
}

/** Prints plain text, whatever it holds. */
export function say(text: string): void {
  print(printableLines(text));
}

/** The value as JSON, or the lines that `render` makes of it. */
export function show<Value>({ json }: JsonOption, value: Value, render: (value: Value) => string[]): void {
  if (json) print(printableJson(value, 2));
  else
    process.stdout.write(
      render(value)
        .map((line) => `${line}\n`)
        .join(""),
    );
}

export function warn(text: string): void {
  process.stderr.write(`${paint("yellow", "note:", process.stderr)} ${printableLines(text)}\n`);
}

export function fail(text: string): void {
  process.stderr.write(`${paint("red", "error:", process.stderr)} ${printableLines(text)}\n`);
  process.exitCode = 1;
}

export function shortPath(path: string): string {
  const home = homedir();
  return path === home || path.startsWith(`${home}/`) ? `~${path.slice(home.length)}` : path;
}
