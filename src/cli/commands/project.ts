import { resolve } from "node:path";
import type { Command } from "commander";
import { messageOf, Refusal } from "../../core/errors.ts";
import { plural, printable } from "../../core/text.ts";
import { ask, hasTerminal } from "../ask.ts";
import { call } from "../connect.ts";
import { fail, print, say, shortPath } from "../output.ts";

export function registerProject(program: Command): void {
  for (const [name, watched] of [
    ["watch", true],
    ["unwatch", false],
  ] as const) {
    program
      .command(`${name} [dir]`)
      .description(watched ? "keep checking a project even with no editor or agent open" : "undo `watch`")
      .action(async (folder: string | undefined) => {
        const { project } = await call("watch", { watched, path: folder && resolve(folder) });
        say(`${watched ? "Watching" : "No longer watching"} ${shortPath(project)}.`);
      });
  }

  program
    .command("trust")
    .description("let this project's .tactful config and rules count, as they are now")
    .option("--revoke", "take it back")
    .action(async ({ revoke }: { revoke?: boolean }) => {
      if (!revoke) return trust();
      await call("trust.revoke", {});
      say("This project's .tactful folder is ignored from now on.");
    });

  program
    .command("emit <kind> [data...]")
    .description("send an event from a script; data is key=value pairs, or one JSON object")
    .option("--data <json>", "the data as a JSON object")
    .option("--id <id>", "a second event with this id is ignored")
    .option("--conversation <id>", "for one conversation, not all in this project")
    .action(async (kind: string, words: string[], options: { data?: string; id?: string; conversation?: string }) => {
      const data = Object.assign({}, ...[...(options.data ? [options.data] : []), ...words].map(dataOf));
      await call("emit", { kind, data, id: options.id, conversation: options.conversation });
    });

  program
    .command("forget")
    .description("remove every stored excerpt, forge body and event now")
    .action(async () =>
      say(`Removed ${plural((await call("forget", {})).removed, "excerpt")}, and the stored events.`),
    );
}

async function trust(): Promise<void> {
  const { project, state, files, fingerprint } = await call("trust.review", {});
  if (state === "nothing to trust") return say(`${shortPath(project)} has no .tactful config or rules.`);
  if (state === "trusted") return say(`${shortPath(project)} is trusted already.`);
  if (!hasTerminal())
    throw new Refusal("Trust lets this project run code as you, so it must be confirmed at a terminal.");

  say(`These files of ${shortPath(project)} can run any command as you:\n`);
  print(...files.map((file) => `  ${printable(file)}`), "");
  if (!/^y(es)?$/i.test((await ask("Have you read them, and do you trust them? [y/N]")).trim()))
    return fail("Nothing is trusted.");
  const { configFault } = await call("trust.grant", { fingerprint });
  say("Trusted, until one of them changes.");
  if (configFault) fail(configFault);
}

function dataOf(word: string): Record<string, unknown> {
  const [, key, value] = /^([\w.-]+)=(.*)$/s.exec(word) ?? [];
  if (key !== undefined) return { [key]: value };
  try {
    if (word.trimStart().startsWith("{")) return JSON.parse(word);
  } catch (error) {
    throw new Refusal(`The data is not valid JSON: ${messageOf(error)}.`);
  }
  throw new Refusal(`"${word}" is neither key=value nor a JSON object.`);
}
