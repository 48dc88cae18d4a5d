import { clip, plural, printable } from "../../../core/text.ts";
import { maskSecrets } from "../../../secrets/index.ts";
import type { Check } from "../model.ts";
import { tellingEnd } from "../pure/logs.ts";
import { Fence } from "./fence.ts";

/** The others are only named. */
export const MOST_DETAILED = 4;
const ROOM = 6000;
const LONGEST_HEADING = 450;

export interface Failure extends Check {
  logText?: string;
}

/** The prompt for failed checks. Their names too are a stranger's words, so they stand inside the fence. */
export function describeFailures(name: string, head: string, failures: Failure[]): string {
  const fence = new Fence();
  const [detailed, others] = [failures.slice(0, MOST_DETAILED), failures.slice(MOST_DETAILED)];
  const share = Math.floor(ROOM / detailed.length);
  const texts = detailed.map(({ name: check, summary, url, report, logText }) => {
    const heading = [`${check}${summary && `: ${summary}`}`, url ?? ""].map((line) => clip(maskSecrets(line), 220));
    const detail = logText ? `The end of its log:\n${tellingEnd(logText, share - LONGEST_HEADING - 30)}` : report;
    return fence.wrap("CI", "check", [...heading, detail].filter(Boolean).join("\n"), share);
  });
  const rest = others.map((check) => check.name).join(", ");
  return [
    `Trigger: ${plural(failures.length, "check")} failed on ${clip(printable(name), 300)}, at ${head.slice(0, 10)}`,
    fence.warning,
    ...texts,
    ...(rest ? [fence.wrap("CI", "other failed checks", rest, 600)] : []),
    "If your change is the cause, fix it. If it is not, say so and stop.",
  ].join("\n\n");
}
