// Measures how well Tactful reads an agent: npm run measure -- <folder of labelled .jsonl files>
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { messageOf } from "../src/core/errors.ts";
import { measureCommands } from "./moments/commands.ts";
import { measureEndings } from "./moments/endings.ts";

/** By the start of a file's name. Each gets the file's rows, and returns lines to print. */
const MEASURES: Record<string, (rows: unknown[]) => string[]> = { commands: measureCommands, endings: measureEndings };

function measureFile(path: string, measure: (rows: unknown[]) => string[]): string[] {
  try {
    const lines = new TextDecoder().decode(readFileSync(path)).split("\n");
    return measure(lines.filter((line) => line.trim()).map((line) => JSON.parse(line)));
  } catch (error) {
    throw new Error(`${path}: ${error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error)}`);
  }
}

function measureFolder(folder: string | undefined): string[] {
  if (folder === undefined) throw new Error("Usage: npm run measure -- <data folder>");
  const files = readdirSync(folder).filter((name) => name.endsWith(".jsonl"));
  const lines = Object.entries(MEASURES).flatMap(([start, measure]) =>
    files
      .filter((name) => name.startsWith(start))
      .flatMap((name) => [name, ...measureFile(join(folder, name), measure).map((line) => `  ${line}`)]),
  );
  if (lines.length > 0) return lines;
  throw new Error(`${folder} has no .jsonl file whose name begins with ${Object.keys(MEASURES).join(" or ")}.`);
}

try {
  console.log(measureFolder(process.argv[2]).join("\n"));
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
