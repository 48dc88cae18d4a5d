import { HOUR, MINUTE, SECOND } from "../../../core/duration.ts";

interface Intervals {
  poll_interval: number;
  catch_up_interval: number;
}

const FASTER = 4;
const SLOWER = 5;

function slow({ poll_interval, catch_up_interval }: Intervals): number {
  return Math.max(poll_interval, Math.min(poll_interval * SLOWER, catch_up_interval));
}

/** `delivers`: its webhook is known to work. `isInUse`: something is open or followed there. */
export function pollInterval(
  settings: Intervals,
  now: { delivers: boolean; isInUse: boolean; quietFor: number },
): number {
  if (now.delivers) return settings.catch_up_interval;
  return now.isInUse || now.quietFor < 10 * MINUTE ? settings.poll_interval : slow(settings);
}

/** Between two looks at a followed branch. No forge announces everything, so a webhook only adds looks. */
export function lookInterval(settings: Intervals, now: { isUnsettled: boolean; quietFor: number }): number {
  if (now.quietFor >= HOUR) return slow(settings);
  return now.isUnsettled ? Math.max(SECOND, settings.poll_interval / FASTER) : settings.poll_interval;
}
