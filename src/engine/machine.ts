import { existsSync, mkdtempSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import type { AgentReport } from "../core/agent.ts";
import type { Context } from "../core/context.ts";
import type { Conversation } from "../core/conversation.ts";
import type { Exec } from "../core/helpers.ts";
import type { SettingsSource } from "../core/settings.ts";
import { createExec } from "../system/exec.ts";
import { isAlive, isRunning } from "../system/processes.ts";
import { findProject } from "../system/projects.ts";

/** The engine's view of the computer that it runs on. */
export interface Machine extends Pick<Context, "answerHost"> {
  home: string;
  /** For what features keep in files. Readable by the owner alone. */
  stateFolder(): string;
  projectOf(path: string): string | undefined;
  exists(project: string): boolean;
  /** With `started`, only the process that started then counts. */
  isAlive(pid: number, started?: string): boolean;
  /** Asks a conversation's host for the reports that never came, up to a prompt just sent. Undefined if it cannot tell. */
  missedIn(conversation: Conversation, isPrompted: boolean): AgentReport[] | undefined;
  /** `depth` is the number of events that led to the code that calls it. */
  exec(place: { cwd: string; project: string | undefined; signal: AbortSignal; depth?: number }): Exec;
  /** Brings a project's rules and settings up to date. It returns a promise only if there is something to wait for. */
  prepare(project: string | undefined): Promise<void> | undefined;
}

export function localMachine(settings: SettingsSource): Machine {
  let scratch: string | undefined;
  return {
    home: homedir(),
    stateFolder: () => {
      scratch ??= mkdtempSync(join(tmpdir(), "tactful-"));
      return scratch;
    },
    projectOf: (path) => findProject(path, settings(undefined).root_markers),
    exists: existsSync,
    isAlive: (pid, started) => (started === undefined ? isAlive(pid) : isRunning({ pid, started })),
    missedIn: () => undefined,
    exec: createExec,
    prepare: () => undefined,
  };
}
