import type { z } from "zod";
import type { AgentAccess, Caller } from "../../core/caller.ts";
import { parseDuration } from "../../core/duration.ts";
import { Refusal } from "../../core/errors.ts";
import type { Awaitable } from "../../core/rule.ts";
import type { Daemon } from "../daemon.ts";

/** One run of a command: by whom, and where. */
export interface Call {
  daemon: Daemon;
  caller: Caller;
  cwd: string | undefined;
  project: string | undefined;
  /** The client's, if it sent it. */
  env: Record<string, string>;
}

/** A command of the daemon's own. Features' commands get a feature's context instead. */
export interface DaemonCommand<Input extends z.ZodType = z.ZodType, Output = unknown> extends AgentAccess {
  input: Input;
  /** It works although the config could not be read at start, since it helps to put that right. */
  despiteBadConfig?: boolean;
  run(call: Call, input: z.output<Input>): Awaitable<Output>;
}

export function command<Input extends z.ZodType, Output>(
  definition: DaemonCommand<Input, Output>,
): DaemonCommand<Input, Output> {
  return definition;
}

export function projectOf({ project, cwd }: Pick<Call, "project" | "cwd">): string {
  if (project === undefined)
    throw new Refusal(`${cwd ?? "This"} is not in a project: no git work tree or root marker holds it.`);
  return project;
}

/** A bare number is minutes. */
export function lengthOf(text: string): number {
  const length = parseDuration(/^\d+(\.\d+)?$/.test(text) ? `${text}m` : text);
  if (length === 0) throw new Refusal(`"${text}" is no time at all. Did you mean "30m"?`);
  return length;
}

/** How long a reading command waits for checks of earlier events, so that it does not miss their results. */
export const CATCH_UP = 2000;
