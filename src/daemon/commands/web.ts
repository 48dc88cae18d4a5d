import * as z from "zod";
import { command } from "./command.ts";

export const webCommands = {
  "web.start": command({
    closedToRules: true,
    input: z.object({}),
    async run({ daemon: { web, engine }, project }) {
      const invitation = await web.start(project);
      engine.reportProblem("web", undefined);
      return invitation;
    },
  }),
  "web.stop": command({
    despiteBadConfig: true,
    input: z.object({}),
    async run({ daemon: { web, engine } }) {
      engine.reportProblem("web", undefined);
      return { wasOn: await web.stop() };
    },
  }),
  "web.list": command({ despiteBadConfig: true, input: z.object({}), run: ({ daemon }) => daemon.web.browsers.list() }),
  /** Without an id, every browser. */
  "web.revoke": command({
    despiteBadConfig: true,
    input: z.object({ id: z.string().optional() }),
    run: ({ daemon }, { id }) => daemon.web.revoke(id),
  }),
};
