import * as z from "zod";
import type { Context } from "../../core/context.ts";
import type { Conversation } from "../../core/conversation.ts";
import { defineSection, type Section } from "../../core/settings.ts";
import { DEFAULT_THRESHOLDS } from "./detector/index.ts";

const threshold = z.number().gt(0).max(1);
const keys = z.strictObject({
  enabled: z.boolean().describe("Watch for topic shifts, and guide compaction."),
  auto_threshold: threshold.describe("The confidence from which a confirmed shift compacts without asking."),
  suggest_threshold: threshold.describe("The confidence from which the agent is asked whether the topic shifted."),
  compaction_style: z.enum(["compress", "new_session"]).describe("Summarise in place, or start a new conversation."),
  min_context_tokens: z
    .int()
    .min(0)
    .describe("The fewest tokens that a compaction must free, above the conversation's starting size."),
});

const general = {
  enabled: keys.shape.enabled.default(true),
  auto_threshold: keys.shape.auto_threshold.default(DEFAULT_THRESHOLDS.auto),
  suggest_threshold: keys.shape.suggest_threshold.default(DEFAULT_THRESHOLDS.suggest),
  compaction_style: keys.shape.compaction_style.default("compress"),
  min_context_tokens: keys.shape.min_context_tokens.default(30_000),
};

type ByHost = Record<string, Partial<TopicSettings> | undefined>;
type TopicSection = Section<TopicSettings & { hosts: ByHost }>;

function sectionWith(hosts: z.ZodType<ByHost>): TopicSection {
  return defineSection("topic", {
    ...general,
    hosts: hosts.default({}).describe("Any of the other keys, for one host."),
  });
}

export const topicSettings: TopicSection = {
  ...sectionWith(z.record(z.string(), keys.partial())),
  forHosts: (names) =>
    sectionWith(z.strictObject(Object.fromEntries(names.map((name) => [name, keys.partial().optional()])))),
};

export type TopicSettings = z.output<typeof keys>;

export function settingsFor(context: Context, { host }: Conversation): TopicSettings {
  const { hosts, ...forAll } = context.settings(topicSettings);
  return { ...forAll, ...hosts[host] };
}
