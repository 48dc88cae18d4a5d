import { DAY, HOUR, MINUTE, SECOND } from "../../core/duration.ts";
import { defineRule } from "../../core/rule.ts";

const LONGEST_SLEEP = MINUTE;
const UNITS: Record<string, number> = { "": SECOND, s: SECOND, m: MINUTE, h: HOUR, d: DAY };
/** A single `&` sends what is before it to the background, where a sleep holds nobody up. */
const BACKGROUND = /(?<![&>|])&(?![&>])/;

/** Zero for what only a running shell could tell. */
function lengthOf(word: string): number {
  const [, amount, unit = ""] = /^(\d*\.?\d+|\d+\.)([smhd]?)$/.exec(word) ?? [];
  return /^inf(inity)?$/i.test(word) ? Infinity : Number(amount ?? 0) * (UNITS[unit] ?? 0);
}

function runsInBackground(line: string, input: unknown): boolean {
  const { run_in_background, is_background } = (input ?? {}) as Record<string, unknown>;
  const afterSleep = line.slice(line.lastIndexOf("sleep"));
  return Boolean(run_in_background || is_background) || (BACKGROUND.test(afterSleep) && !/\bwait\b/.test(afterSleep));
}

export const longSleep = defineRule({
  name: "long_sleep",
  label: "Long sleep",
  description: "Denies a sleep of over a minute where the agent can be woken, and points to the timer",
  on: "tool.requested",
  enabled: false,
  if: { command: "sleep" },
  verdict: "deny",
  check({ event: { content, subagent }, conversation, isEnabled, explain }) {
    const { commands = [], line = "", name } = content.call ?? {};
    const sleeps = commands.filter(({ program }) => program === "sleep").flatMap(({ words }) => words.map(lengthOf));
    if (sleeps.reduce((sum, each) => sum + each, 0) <= LONGEST_SLEEP) return explain("it sleeps a minute at most");
    if (name === "Monitor" || runsInBackground(line, content.input)) return explain("it sleeps in the background");
    const { wake, tools } = conversation?.abilities ?? {};
    if (subagent || !wake || !tools || !isEnabled("timer")) return explain("no timer could wake this agent");
    return {
      text: "Do not sleep for over a minute. Set a timer with Tactful's timer tool and end your turn: it will wake you.",
    };
  },
});
