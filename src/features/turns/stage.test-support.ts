import { expect, onTestFinished } from "vitest";
import { type AgentOptions, createTimeline, type TimelineOptions } from "../../testing/index.ts";
import { turns } from "./index.ts";

/** A timeline with this feature, and one agent in the middle of the person's first turn. */
export async function stage({ features = [], ...options }: TimelineOptions = {}, agentOptions: AgentOptions = {}) {
  const timeline = createTimeline({ ...options, features: [turns, ...features] });
  onTestFinished(() => timeline.close());
  const agent = timeline.agent({ host: "pi", session: "alpha", ...agentOptions });
  await agent.prompt("Start the work.");
  const entries = (rule: string) => timeline.inbox().filter((entry) => entry.rule === rule);
  const answer = (text: string) => timeline.act(entries("needs_input")[0]?.id ?? "", "answer", text);
  return { timeline, agent, entries, answer };
}

export function enabling(rule: string, config: object = {}): TimelineOptions {
  return { config: { rules: { [rule]: { enabled: true } }, ...config } };
}

export function refusal(text: string | RegExp) {
  return {
    isError: true,
    text: typeof text === "string" ? expect.stringContaining(text) : expect.stringMatching(text),
  };
}
