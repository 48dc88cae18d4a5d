import { existsSync, readdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { clip } from "../core/text.ts";
import { hosts } from "../hosts/index.ts";
import { ownWords } from "../hosts/own-words.ts";
import { maskSecrets } from "../secrets/index.ts";
import { realPath } from "../system/projects.ts";
import { Transcript } from "./transcript.ts";

export interface RecentTranscript {
  host: string;
  path: string;
  changedAt: number;
  /** The start of its first prompt. */
  opening: string;
}

const MOST_OFFERED = 5;
/** Codex keeps all projects together, so each file must be opened to learn whose it is. */
const MOST_OPENED = 500;
const LONGEST_OPENING = 60;

/** The latest conversations that began in the project or below it, the newest first. */
export async function recentTranscripts(project: string, env: NodeJS.ProcessEnv): Promise<RecentTranscript[]> {
  const files = hosts.flatMap(({ name: host, folder, transcript }) =>
    (transcript?.foldersOf(folder(env, env.HOME || homedir()), project) ?? [])
      .flatMap(transcriptsIn)
      .map((path) => ({ host, path, changedAt: statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0 })),
  );
  const found: RecentTranscript[] = [];
  for (const file of files.sort((a, b) => b.changedAt - a.changedAt).slice(0, MOST_OPENED)) {
    const opening = await openingIn(project, file.path).catch(() => undefined);
    if (opening !== undefined && found.push({ ...file, opening }) === MOST_OFFERED) break;
  }
  return found;
}

function transcriptsIn(folder: string): string[] {
  const names = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: "utf8" }) : [];
  return names.filter((name) => name.endsWith(".jsonl")).map((name) => join(folder, name));
}

/** Undefined if the conversation is another project's, or nobody prompted it. */
async function openingIn(project: string, path: string): Promise<string | undefined> {
  for await (const { report } of new Transcript(path).reports()) {
    if (report.signal.type !== "prompt") continue;
    if (!`${realPath(report.cwd ?? "/")}/`.startsWith(`${project}/`)) return undefined;
    return clip(maskSecrets(ownWords(report.signal.text)), LONGEST_OPENING);
  }
  return undefined;
}
