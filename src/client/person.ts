import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { agentsBehind, type LiveAgent } from "../callers/recognise.ts";
import { ownTrace } from "../callers/trace.ts";
import { onlyThePerson } from "../core/caller.ts";
import type { Paths } from "../system/paths.ts";

const SYSTEM_PATH = "/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin";

/** Both files are the daemon's notes, and may be missing or cut. */
function readNote<Value>(path: string): Value | undefined {
  try {
    return JSON.parse(readFileSync(path, "utf8"));
  } catch {
    return undefined;
  }
}

function agentsBehindThisProcess(paths: Paths, env: NodeJS.ProcessEnv): Promise<LiveAgent[] | undefined> {
  return agentsBehind(ownTrace(env), readNote<LiveAgent[]>(paths.liveAgents) ?? []);
}

/** Refuses in the shell of a live agent. It needs no daemon. */
export async function requirePerson(deed: string, paths: Paths, env: NodeJS.ProcessEnv = process.env): Promise<void> {
  const agents = await agentsBehindThisProcess(paths, env);
  if (!agents) return;
  const { host, session } = (agents.length === 1 && agents[0]) || {};
  throw onlyThePerson(deed, host && session ? { host, session } : undefined);
}

/** An agent that began while no daemon ran is on no list, so here any host's mark is enough. */
export async function mayBeAgent(paths: Paths, env: NodeJS.ProcessEnv): Promise<boolean> {
  return Object.keys(ownTrace(env).marks).length > 0 || (await agentsBehindThisProcess(paths, env)) !== undefined;
}

/** What a daemon gets in place of the `PATH` of an agent's shell: that of the daemon before it. */
export function neutralPath(paths: Paths): string {
  return readNote<string>(paths.lastPath) ?? `${dirname(process.execPath)}:${SYSTEM_PATH}`;
}
