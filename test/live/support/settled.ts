import { expect } from "vitest";
import { INTERRUPT_GRACE } from "../../../src/engine/deliver/moments.ts";
import type { Lab } from "./lab.ts";

/** An idle adapter needs a moment to ask for what has fallen due. */
const TIME_TO_ASK = 500;
/** Tests set alarms seconds ahead to see them ring, and hours ahead to see them listed. */
const ALARMS_WITHIN = 10_000;

/** Waits until nothing is left that could start a turn or a compaction. A failure names what is still going on. */
export async function untilSettled(lab: Lab): Promise<void> {
  let dueAt = Date.now();
  async function stillGoingOn(): Promise<string[]> {
    const askedAt = Date.now();
    const { conversations, nextAlarmAt } = await lab.call("underWay");
    const hasAlarm = nextAlarmAt !== null && nextAlarmAt < askedAt + ALARMS_WITHIN;
    if (hasAlarm) dueAt = Math.max(dueAt, nextAlarmAt);
    const activeAt = Math.max(lab.model.activeAt, ...conversations.map(({ lastSeenAt }) => lastSeenAt));
    return [
      hasAlarm && "an alarm is about to ring",
      askedAt < activeAt + INTERRUPT_GRACE + TIME_TO_ASK && "a host has just been active",
      askedAt < dueAt + TIME_TO_ASK && "an adapter may not have asked yet",
      ...conversations.flatMap(({ id, host, lastSeenAt, isBusy, owesTurn }) => [
        isBusy &&
          !lab.agents.some((agent) => agent.host === host && agent.hidEscapeAt > lastSeenAt) &&
          `${id} is at work`,
        owesTurn && `${id} has yet to act on what it was given`,
      ]),
    ].filter((reason) => reason !== false);
  }
  await expect.poll(stillGoingOn, { interval: 100 }).toEqual([]);
}
