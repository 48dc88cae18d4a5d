import * as z from "zod";
import { isBusy } from "../../core/conversation.ts";
import { CLIMB } from "../../engine/deliver/deliveries.ts";
import { command } from "./command.ts";

export const underWayCommands = {
  /** What could still reach an agent unprompted, once all checks are over. It lets a caller wait for rest, not sleep. */
  underWay: command({
    input: z.object({}),
    despiteBadConfig: true,
    async run({ daemon: { engine, store } }) {
      await engine.idle();
      const now = Date.now();
      const live = engine.agents.list();
      const conversations = live.map((conversation) => {
        const { id, host, pid, lastSeenAt } = conversation;
        // Nothing confirms an order, so the host's next report is the sign that it was taken up.
        const heardAt = Math.max(...live.filter((other) => other.pid === pid).map((other) => other.lastSeenAt));
        const hasOrder = store.nudges
          .withStatus("delivered", id)
          .some(({ outlet, updatedAt }) => ["compact", "new_session"].includes(outlet) && updatedAt > heardAt);
        const hasMessage = store.nudges.withStatus("handed", id).length > 0;
        return { id, host, lastSeenAt, isBusy: isBusy(conversation, now), owesTurn: hasOrder || hasMessage };
      });
      return { conversations, nextAlarmAt: store.jobs.nextTime(0, CLIMB) ?? null };
    },
  }),
};
