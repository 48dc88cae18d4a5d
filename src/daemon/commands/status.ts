import { setTimeout as delay } from "node:timers/promises";
import * as z from "zod";
import { SECOND } from "../../core/duration.ts";
import { messageOf } from "../../core/errors.ts";
import type { Diagnosis } from "../../core/feature.ts";
import type { Awaitable } from "../../core/rule.ts";
import { plural } from "../../core/text.ts";
import { FEATURES } from "../../features/index.ts";
import { createExec } from "../../system/exec.ts";
import { diagnoseAgents } from "../agents/index.ts";
import { diagnoseDatabase } from "../storage.ts";
import { CATCH_UP, type Call, command } from "./command.ts";

const LONGEST_DIAGNOSIS = 30 * SECOND;

export const statusCommands = {
  ping: command({
    openToAgents: "to read",
    input: z.object({}),
    despiteBadConfig: true,
    run: ({ daemon }) => ({ pid: process.pid, startedAt: daemon.startedAt }),
  }),
  caller: command({
    openToAgents: "as themselves",
    input: z.object({}),
    despiteBadConfig: true,
    run: ({ caller }) => caller.is,
  }),
  status: command({
    openToAgents: "to read",
    input: z.object({}),
    run({ daemon: { engine, folders }, project }) {
      const rules = engine.explain.rules(project);
      return {
        ...engine.status(),
        project: project ?? null,
        trust: project === undefined ? undefined : folders.of(project).trustState,
        rules: rules.length,
        rulesEnabled: rules.filter(({ enabled }) => enabled).length,
        rulesBroken: rules.filter(({ state }) => state === "broken").length,
        inbox: engine.inbox().length,
        agents: engine.agents.list().length,
      };
    },
  }),
  forget: command({
    input: z.object({}),
    despiteBadConfig: true,
    run: async ({ daemon }) => ({ removed: await daemon.engine.forget() }),
  }),
  doctor: command({
    openToAgents: "to read",
    input: z.object({}),
    despiteBadConfig: true,
    async run(call): Promise<Diagnosis[]> {
      const { daemon, project } = call;
      await daemon.engine.catchUp(CATCH_UP);
      const parts: Record<string, () => Awaitable<Diagnosis[]>> = {
        config: () => diagnoseFolders(call),
        rules: () => diagnoseRules(call),
        git: () => diagnoseGit(call),
        channels: () => daemon.channels.diagnose(project),
        agents: () => diagnoseAgents(call),
      };
      for (const { name, doctor } of FEATURES) {
        if (doctor) parts[name] = () => daemon.engine.run({ project, origin: "person" }, doctor);
      }
      // On a full disk its probe fails, which would fail any other part that was under way.
      const database = await diagnoseDatabase(daemon);
      const found = await Promise.all(Object.entries(parts).map(([name, part]) => diagnoseApart(name, part)));
      return [database, ...found.flat()];
    },
  }),
};

/** A part that throws or hangs is a finding of its own. */
async function diagnoseApart(name: string, part: () => Awaitable<Diagnosis[]>): Promise<Diagnosis[]> {
  const problem = (text: string): Diagnosis[] => [{ name, status: "problem", text }];
  try {
    return await Promise.race([part(), delay(LONGEST_DIAGNOSIS, problem("It did not answer."), { ref: false })]);
  } catch (error) {
    return problem(messageOf(error));
  }
}

function diagnoseFolders({ daemon, project }: Call): Diagnosis[] {
  return daemon.folders.around(project).flatMap(({ path: folder, configFault, trustState }): Diagnosis[] => {
    if (configFault) return [{ name: "config", status: "problem", text: configFault }];
    if (trustState === "nothing to trust") return [];
    if (trustState === "trusted") return [{ name: "config", status: "ok", text: folder }];
    return [
      {
        name: "trust",
        status: "warning",
        text: `${folder} is ${trustState}, so it is ignored. Run \`tactful trust\`.`,
      },
    ];
  });
}

function diagnoseRules({ daemon, project }: Call): Diagnosis[] {
  const rules = daemon.engine.explain.rules(project);
  const broken = rules.filter(({ state }) => state === "broken");
  if (broken.length === 0)
    return [{ name: "rules", status: "ok", text: `${plural(rules.length, "rule")}, all in working order` }];
  return broken.map(({ name, error }) => ({ name: "rules", status: "problem", text: `${name} is broken: ${error}` }));
}

async function diagnoseGit({ daemon, project }: Call): Promise<Diagnosis[]> {
  const found = await createExec({ cwd: "/", env: daemon.environments.for(project) })([
    "/bin/sh",
    "-c",
    "command -v git",
  ]);
  if (found.code === 0) return [{ name: "git", status: "ok", text: found.stdout.trim() }];
  return [{ name: "git", status: "warning", text: "It is not on the PATH, so the git rules cannot run." }];
}
