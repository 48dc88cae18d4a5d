import { isAbsolute } from "node:path";
import * as z from "zod";
import { admit, causedBy, THE_PERSON } from "../core/caller.ts";
import { Refusal, unknownWord } from "../core/errors.ts";
import type { Command } from "../core/feature.ts";
import { validate } from "../core/validation.ts";
import { FEATURES } from "../features/index.ts";
import { findProject } from "../system/projects.ts";
import { channelCommands } from "./commands/channels.ts";
import type { DaemonCommand } from "./commands/command.ts";
import { historyCommands } from "./commands/history.ts";
import { inboxCommands } from "./commands/inbox.ts";
import { projectCommands } from "./commands/projects.ts";
import { ruleCommands } from "./commands/rules.ts";
import { statusCommands } from "./commands/status.ts";
import { underWayCommands } from "./commands/under-way.ts";
import { webCommands } from "./commands/web.ts";
import type { Daemon } from "./daemon.ts";
import type { Declared } from "./declared.ts";
import type { CallRequest } from "./protocol.ts";

const OWN = {
  ...inboxCommands,
  ...channelCommands,
  ...ruleCommands,
  ...projectCommands,
  ...statusCommands,
  ...historyCommands,
  ...underWayCommands,
  ...webCommands,
};

type Commands = typeof OWN & Declared<"commands">;

/** Every command's input and output, from which the client takes its types. */
export type Api = {
  [Name in keyof Commands]: Commands[Name] extends {
    input: infer Input extends z.ZodType;
    run(...args: never): infer Output;
  }
    ? { input: z.input<Input>; output: Awaited<Output> }
    : never;
};

function inFeatureContext(feature: string, { run, ...declared }: Command): DaemonCommand {
  return {
    ...declared,
    run: ({ daemon, caller, project }, given) =>
      daemon.engine.run(causedBy(caller, project), (context) => run(context, given, caller), feature),
  };
}

const COMMANDS = new Map<string, DaemonCommand>([
  ...Object.entries(OWN),
  ...FEATURES.flatMap(({ name: feature, commands = {} }) =>
    Object.entries<Command>(commands).map(([name, command]) => [name, inFeatureContext(feature, command)] as const),
  ),
]);

const callRequest: z.ZodType<CallRequest> = z.object({
  cwd: z.string().refine(isAbsolute, "Expected an absolute path.").optional(),
  env: z.record(z.string(), z.string()).optional(),
  markers: z.array(z.string().min(1)).optional(),
  input: z.unknown().optional(),
});

export async function answerCall(
  daemon: Daemon,
  name: string,
  body: unknown,
  trace: string | undefined,
): Promise<unknown> {
  const called = COMMANDS.get(name);
  if (!called) throw new Refusal(unknownWord("command", name, [...COMMANDS.keys()]));
  const { cwd, env, markers, input: given } = validate(callRequest, body);
  const project = cwd && (markers ? findProject(cwd, markers) : daemon.machine.projectOf(cwd));
  const onlyReads = called.openToAgents === "to read";
  const caller = onlyReads && !env ? THE_PERSON : await daemon.callers.of(trace, project);
  admit(caller, called);
  const input = validate(called.input, given ?? {});
  if (env && caller.is === "person") daemon.environments.note(project, env);
  await daemon.folders.prepare(project, { now: true });
  // A bad edit leaves the last good config in force. A config that was bad from the start is an error.
  const unread = daemon.folders
    .around(project)
    .find(({ hasLoadedConfig, configFault }) => configFault && !hasLoadedConfig);
  if (unread?.configFault && !called.despiteBadConfig) throw new Refusal(unread.configFault);
  return called.run({ daemon, caller: onlyReads ? THE_PERSON : caller, cwd, project, env: env ?? {} }, input);
}
