import * as z from "zod";
import type { Rule } from "../compile/rule.ts";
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
/** What `sh` exits with when it cannot find or run the command. */
const CANNOT_RUN = [126, 127];

/** Runs the command in the project's root, with the event as JSON on its standard input. */
export function shellCheck({ run, when, match }: ShellFields, text: string): Rule["check"] {
  const pattern = match === undefined ? undefined : compilePattern(match);
  const condition = when ?? (pattern ? "output" : "success");

  return async ({ exec, event, explain }) => {
    const { code, stdout, stderr } = await exec(["sh", "-c", run], { input: event && JSON.stringify(event) });
    if (CANNOT_RUN.includes(code)) throw new Error(`its command cannot run: ${stderr.trim() || `exit code ${code}`}`);
    const output = (condition === "output" && !pattern ? stdout : stdout + stderr).trim();
    const holds =
      condition === "output" ? pattern !== undefined || output !== "" : (code === 0) === (condition === "success");
    explain(`its command exited with ${code}`);
    if (!holds || (pattern && !matchesInTime(pattern, output))) return undefined;
    return { text: text.replaceAll("{{output}}", () => clip(output, LONGEST_QUOTE)).trim() || "(no output)" };
  };
}

function compilePattern(source: string): RegExp {
  try {
    return new RegExp(source, "m");
  } catch (error) {
    throw new InvalidValue({ path: ["match"], message: `${messageOf(error)}.` });
  }
}
