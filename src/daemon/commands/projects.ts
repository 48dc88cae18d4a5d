import { relative } from "node:path";
import * as z from "zod";
import { causedBy } from "../../core/caller.ts";
import { Refusal } from "../../core/errors.ts";
import { EVENT_KIND } from "../../core/event.ts";
import { fingerprintOf } from "../../rules/trust.ts";
import { CATCH_UP, command, projectOf } from "./command.ts";

export const projectCommands = {
  watch: command({
    input: z.object({ watched: z.boolean(), path: z.string().optional() }),
    async run({ daemon, cwd = "/" }, { watched, path = cwd }) {
      const { engine, machine } = daemon;
      // A project that has been deleted can still be unwatched by its path.
      const known = watched ? undefined : engine.status().watched.find((project) => project === path);
      const project =
        known ?? projectOf({ cwd: path, project: machine.exists(path) ? machine.projectOf(path) : undefined });
      await engine.switches.watch(project, watched);
      return { project };
    },
  }),
  "trust.review": command({
    openToAgents: "to read",
    input: z.object({}),
    despiteBadConfig: true,
    run(call) {
      const project = projectOf(call);
      const folder = call.daemon.folders.of(project);
      const survey = folder.takeSurvey();
      const files = Object.keys(survey.files).map((path) => relative(project, path));
      return { project, state: folder.trustState, files, fingerprint: fingerprintOf(project, survey) };
    },
  }),
  /** It approves the files as they were reviewed. If they have changed since, they stay untrusted. */
  "trust.grant": command({
    input: z.object({ fingerprint: z.string() }),
    despiteBadConfig: true,
    async run(call, { fingerprint }) {
      const { trust, folders, store } = call.daemon;
      const project = projectOf(call);
      await store.db.durably(() => trust.grant(project, fingerprint));
      folders.reloadProjects();
      await folders.prepare(project);
      const { trustState, configFault } = folders.of(project);
      if (trustState !== "trusted")
        throw new Refusal("The files changed while you were looking at them. Run it again.");
      return { configFault };
    },
  }),
  "trust.revoke": command({
    input: z.object({}),
    despiteBadConfig: true,
    async run(call) {
      const { trust, folders, store } = call.daemon;
      await store.db.durably(() => trust.revoke(projectOf(call)));
      folders.reloadProjects();
    },
  }),
  emit: command({
    openToAgents: "as themselves",
    input: z.object({
      kind: z.string().regex(EVENT_KIND, 'Expected dotted words, such as "ci.failed".'),
      id: z.string().min(1).max(200).optional(),
      data: z.record(z.string(), z.unknown()).default({}),
      conversation: z.string().optional(),
    }),
    async run({ daemon: { engine }, caller, project }, { id, conversation, ...event }) {
      if (conversation !== undefined && !engine.agents.get(conversation)) {
        throw new Refusal(`There is no conversation "${conversation}". \`tactful agents --json\` lists them.`);
      }
      const { depth, ...cause } =
        caller.is === "person" ? { project, origin: "outside" as const } : causedBy(caller, project);
      const isForOther = conversation !== undefined && conversation !== cause.conversation;
      const route = isForOther ? { project, origin: cause.origin, conversation } : cause;
      const isNew = await engine.emitForScript({ ...event, ...route, id: id && `emitted:${id}` }, depth);
      await engine.catchUp(CATCH_UP);
      return { isNew };
    },
  }),
};
