import { defineFeature } from "../../core/feature.ts";

export const turns = defineFeature({ name: "turns" });
