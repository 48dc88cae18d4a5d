import * as z from "zod";
import type { Rule } from "../compile/rule.ts";
import { fillIn } from "../conditions/index.ts";
import type { Matched } from "../core/conditions.ts";
import { messageOf } from "../core/errors.ts";
import { clip } from "../core/text.ts";
import { InvalidValue } from "../core/validation.ts";
import { matchesInTime } from "../system/patterns.ts";

export const shellFields = {
  run: z.string().min(1).optional(),
  when: z.enum(["success", "failure", "output"]).optional(),
  match: z.string().optional(),
};

type ShellFields = z.output<z.ZodObject<typeof shellFields>> & { run: string };

const LONGEST_QUOTE = 1000;
const LONGEST_FEEDBACK = 4000;
/** What `sh` exits with when it cannot find or run the command. */
const CANNOT_RUN = [126, 127];

interface Manner {
  keyOf(matched: Matched): string | undefined;
  /** Its output is what the agent has to mend, so more of it is quoted. */
  isFeedback: boolean;
}

/** Runs the command in the project's root, with the event as JSON on its standard input. */
export function shellCheck(
  { run, when, match }: ShellFields,
  text: string,
  { keyOf, isFeedback }: Manner,
): Rule["check"] {
  const pattern = match === undefined ? undefined : compilePattern(match);
  const condition = when ?? (pattern ? "output" : "success");
  const script = withArguments(run);

  return async ({ exec, event, explain, clear, matched }) => {
    const paths = script === run ? [] : matched.paths.map((path) => path.replace(/^-/, "./-"));
    // Given no file, a formatter would take the whole project.
    if (script !== run && paths.length === 0) return explain("there was no file for its command");
    const input = event && JSON.stringify(event);
    const { code, stdout, stderr } = await exec(["sh", "-c", script, "sh", ...paths], { input });
    if (CANNOT_RUN.includes(code)) throw new Error(`its command cannot run: ${stderr.trim() || `exit code ${code}`}`);
    const output = (condition === "output" && !pattern ? stdout : stdout + stderr).trim();
    const holds =
      condition === "output" ? pattern !== undefined || output !== "" : (code === 0) === (condition === "success");
    explain(`its command exited with ${code}`);
    const key = keyOf(matched);
    if (holds && (!pattern || matchesInTime(pattern, output))) {
      const quote = clip(output, isFeedback ? LONGEST_FEEDBACK : LONGEST_QUOTE);
      return { text: fillIn(text, matched, { output: quote }).trim() || "(no output)", key };
    }
    if (key) clear(key);
    return undefined;
  };
}

/** The agent chooses the names of files, so they reach the shell as arguments, and never as part of its script. */
function withArguments(script: string): string {
  const path = /\{\{ *path *\}\}/g;
  return script.replace(/\\.|'[^']*'|"(?:\\.|[^"\\])*"|\{\{ *path *\}\}/gs, (part) =>
    part.replace(path, () => (part.startsWith("'") ? `'"$@"'` : part.startsWith('"') ? "$@" : '"$@"')),
  );
}

function compilePattern(source: string): RegExp {
  try {
    return new RegExp(source, "m");
  } catch (error) {
    throw new InvalidValue({ path: ["match"], message: `${messageOf(error)}.` });
  }
}
