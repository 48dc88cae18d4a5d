import { defineFeature } from "../../core/feature.ts";

export const topic = defineFeature({ name: "topic" });
