import { defineFeature } from "../../core/feature.ts";
import { allowances, guardAllowed, guardAsks, offers, useAllowance } from "./allow-once.ts";
import { editCollision, lastEdits } from "./edit-collision.ts";
import { longSleep } from "./long-sleep.ts";
import { secretFiles } from "./secret-files.ts";
import { stuck } from "./stuck.ts";
import { unsavedWork } from "./unsaved-work.ts";

export const guards = defineFeature({
  name: "guards",
  rules: [unsavedWork, secretFiles, longSleep, stuck, editCollision, guardAsks, guardAllowed],
  events: ["guard.allowed"],
  promptEvents: ["guard.allowed"],
  tables: [offers, allowances, lastEdits],
  waives: useAllowance,
});
