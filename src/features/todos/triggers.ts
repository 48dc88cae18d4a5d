import { plural } from "../../core/text.ts";
import type { StyleName } from "./display/styles.ts";

/** When several hold, the first gives the display its reason, style and message. */
export const REASONS = [
  "user_request",
  "completion",
  "progress",
  "partial",
  "topic_shift",
  "message_interval",
] as const;
export type Reason = (typeof REASONS)[number];

export const TRIGGERS: Record<Reason, { style: StyleName; emoji: string; words(interval: number): string }> = {
  user_request: { style: "minimalist", emoji: "📋", words: () => "TODO STATUS REQUESTED:" },
  completion: { style: "brutalist", emoji: "🎉", words: () => "TASK COMPLETED! Updated progress:" },
  progress: { style: "terminal", emoji: "⚡", words: () => "SIGNIFICANT PROGRESS! Current status:" },
  partial: { style: "minimalist", emoji: "✨", words: () => "PARTIAL COMPLETION! Status update:" },
  topic_shift: { style: "modern", emoji: "🔄", words: () => "TOPIC SHIFT DETECTED! Current todos:" },
  message_interval: {
    style: "minimalist",
    emoji: "📊",
    words: (interval) => `PERIODIC UPDATE (${plural(interval, "message")}):`,
  },
};
