import { defineFeature } from "../../core/feature.ts";
import { doctor } from "./doctor.ts";
import { commentTool, follow, onFollowed, onTurnEnded, onWakeDelivered, unfollow } from "./following.ts";
import { latestDeliveries, log, retry } from "./history.ts";
import { noticeRule, replyRule, wakeRule } from "./rules.ts";
import { ForgeService } from "./service.ts";
import { forgeSettings } from "./settings.ts";
import { add, list, remove } from "./setup.ts";
import { TABLES } from "./tables.ts";

export const forge = defineFeature({
  name: "forge",
  rules: [wakeRule, replyRule, noticeRule],
  events: ["forge.triggered", "forge.noticed", "forge.drafted", "forge.changed"],
  promptEvents: ["forge.triggered"],
  tables: TABLES,
  settings: [forgeSettings],
  listeners: [onFollowed, onWakeDelivered, onTurnEnded],
  tools: [commentTool],
  commands: {
    "forge.add": add,
    "forge.remove": remove,
    "forge.list": list,
    "forge.follow": follow,
    "forge.unfollow": unfollow,
    "forge.log": log,
    "forge.retry": retry,
  },
  views: { forge: { panelOnly: true, read: latestDeliveries } },
  doctor,
  async start(runtime) {
    const service = new ForgeService(runtime);
    await service.start();
    return () => service.stop();
  },
});
