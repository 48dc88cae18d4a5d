import * as z from "zod";
import type { Conversation } from "../../core/conversation.ts";
import type { FeatureContext } from "../../core/feature.ts";
import { defineSection } from "../../core/settings.ts";
import { DEFAULT_THRESHOLDS } from "./detector/index.ts";

/** What a person types to compact. Naming the hosts also catches a mistyped one in the config. */
export const COMPACT_COMMANDS: Record<string, string> = {
  "claude-code": "/compact",
  codex: "/compact",
  gemini: "/compress",
  opencode: "/compact",
  pi: "/compact",
};

const threshold = z.number().gt(0).max(1);
const keys = z.strictObject({
  enabled: z.boolean().describe("Watch for topic shifts, and guide compaction."),
  auto_threshold: threshold.describe("The confidence from which a confirmed shift compacts without asking."),
  suggest_threshold: threshold.describe("The confidence from which the agent is asked whether the topic shifted."),
  compaction_style: z.enum(["compress", "new_session"]).describe("Summarise in place, or start a new conversation."),
  min_context_tokens: z.int().min(0).describe("The smallest context that is worth compacting."),
});

export const topicSettings = defineSection("topic", {
  enabled: keys.shape.enabled.default(true),
  auto_threshold: keys.shape.auto_threshold.default(DEFAULT_THRESHOLDS.auto),
  suggest_threshold: keys.shape.suggest_threshold.default(DEFAULT_THRESHOLDS.suggest),
  compaction_style: keys.shape.compaction_style.default("compress"),
  min_context_tokens: keys.shape.min_context_tokens.default(30_000),
  hosts: z
    .strictObject(Object.fromEntries(Object.keys(COMPACT_COMMANDS).map((host) => [host, keys.partial().optional()])))
    .default({})
    .describe("Any of the other keys, for one host."),
});

export type TopicSettings = z.output<typeof keys>;

export function settingsFor(context: FeatureContext, { host }: Conversation): TopicSettings {
  const { hosts, ...general } = context.settings(topicSettings);
  return { ...general, ...hosts[host] };
}
