import { defineFeature } from "../../core/feature.ts";

export const forge = defineFeature({ name: "forge" });
