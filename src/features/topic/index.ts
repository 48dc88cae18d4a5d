import { defineFeature } from "../../core/feature.ts";
import { listeners } from "./listeners.ts";
import { topicCompact } from "./rules/compact.ts";
import { topicGuidance } from "./rules/guidance.ts";
import { topicOffer } from "./rules/offer.ts";
import { topicShift } from "./rules/shift.ts";
import { topicSettings } from "./settings.ts";
import { notesTable, stateTable } from "./tables.ts";
import { topicShiftTool } from "./tool.ts";

export const topic = defineFeature({
  name: "topic",
  rules: [topicShift, topicCompact, topicOffer, topicGuidance],
  events: ["topic.shifted", "topic.planned"],
  tables: [stateTable, notesTable],
  settings: [topicSettings],
  listeners,
  tools: [topicShiftTool],
});
