import { formatRelative } from "../core/duration.ts";
import { Refusal } from "../core/errors.ts";
import { printable } from "../core/text.ts";
import { recentTranscripts } from "../replay/recent.ts";
import { findProject } from "../system/projects.ts";
import { ask, hasTerminal } from "./ask.ts";
import { type JsonOption, paint, print, shortPath, show } from "./output.ts";
import { table } from "./table.ts";

/** Lists this project's latest transcripts. At a terminal it also asks for one, and resolves with its path. */
export async function chooseTranscript(options: JsonOption): Promise<string | undefined> {
  const project = findProject(process.cwd(), []) ?? process.cwd();
  const recent = await recentTranscripts(project, process.env);
  if (recent.length === 0 && !options.json) {
    throw new Refusal(`Found no conversation of Claude Code, Codex or pi in ${shortPath(project)}. Name a transcript.`);
  }
  const rows = recent.map(({ changedAt, host, opening }, index) => [
    paint("bold", String(index + 1)),
    paint("dim", formatRelative(changedAt, Date.now())),
    host,
    printable(opening),
  ]);
  if (options.json || !hasTerminal()) {
    const lines = table(rows).flatMap((line, index) => [line, `   ${printable(recent[index]?.path ?? "")}`]);
    show(options, recent, () => [...lines, "", "Replay one with `tactful replay <path>`."]);
    return undefined;
  }
  print(...table(rows), "");
  const answer = (await ask("Replay which? [1]")).trim() || "1";
  const chosen = recent[Number(answer) - 1];
  if (!chosen) throw new Refusal(`Expected a number from 1 to ${recent.length}.`);
  return chosen.path;
}
