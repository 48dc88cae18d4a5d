import * as z from "zod";
import { kindName } from "../../channels/push/saved.ts";
import { command, lengthOf } from "./command.ts";

const name = z.string().regex(/^[\w-]{1,40}$/, "A name has up to 40 letters, digits, _ and -.");

export const channelCommands = {
  "channel.add": command({
    closedToRules: true,
    input: z.object({
      kind: kindName,
      target: z.array(z.string()).min(1),
      name: name.optional(),
      token: z.string().optional(),
      answers: z.boolean().optional(),
    }),
    run: ({ daemon, cwd = "/", env }, { kind, name, ...request }) =>
      daemon.channels.push.add(kind, { ...request, cwd, env }, name),
  }),
  "channel.list": command({ input: z.object({}), run: ({ daemon }) => daemon.channels.push.list() }),
  "channel.test": command({
    input: z.object({ name: z.string().optional() }),
    run: ({ daemon }, input) => daemon.channels.push.test(input.name),
  }),
  "channel.remove": command({
    closedToRules: true,
    input: z.object({ name: z.string() }),
    run: ({ daemon }, input) => daemon.channels.push.remove(input.name),
  }),
  away: command({
    closedToRules: true,
    input: z.object({ duration: z.string().optional() }),
    async run({ daemon: { channels } }, { duration }) {
      const until = await channels.whereabouts.leave(duration === undefined ? undefined : lengthOf(duration));
      return { until, channels: channels.push.all().map((channel) => channel.name) };
    },
  }),
  back: command({
    closedToRules: true,
    input: z.object({}),
    run: ({ daemon }) => daemon.channels.whereabouts.comeBack(),
  }),
};
