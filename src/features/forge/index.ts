import { defineFeature } from "../../core/feature.ts";
import { follow, onFollowed, unfollow } from "./follow/commands.ts";
import { currentChecks } from "./follow/follows.ts";
import { lookJobs } from "./follow/look.ts";
import { onConversationEnded, onNewsDelivered } from "./follow/news.ts";
import { onShellCall, pushJobs } from "./follow/pushes.ts";
import { latestDeliveries, log, retry } from "./history.ts";
import { agentJobs, decideJobs, turnJobs } from "./jobs/subjects.ts";
import { backlogJobs } from "./receive/bursts.ts";
import { pollJobs } from "./receive/poll.ts";
import { ReceiverService } from "./receive/service.ts";
import { checksRule, followRule, noticeRule, pullRule, replyRule, wakeRule } from "./rules.ts";
import { forgeSettings } from "./settings.ts";
import { add, list, remove } from "./setup/commands.ts";
import { doctor } from "./setup/doctor.ts";
import { prove } from "./setup/proof.ts";
import { resolve } from "./setup/remote.ts";
import { TABLES } from "./tables.ts";
import { commentTool, onTurnEnded, onWakeDelivered } from "./wake/drafts.ts";

export const forge = defineFeature({
  name: "forge",
  rules: [wakeRule, checksRule, followRule, pullRule, replyRule, noticeRule],
  events: [
    ...["triggered", "followed", "checked", "reviewed", "merged", "closed", "conflicted"],
    ...["relayed", "noticed", "drafted", "changed"],
  ].map((name) => `forge.${name}`),
  promptEvents: ["forge.triggered"],
  relayedEvents: ["forge.relayed"],
  jobs: [decideJobs, turnJobs, agentJobs, pollJobs, lookJobs, pushJobs, backlogJobs],
  tables: TABLES,
  settings: [forgeSettings],
  listeners: [onFollowed, onShellCall, onNewsDelivered, onConversationEnded, onWakeDelivered, onTurnEnded],
  tools: [commentTool],
  commands: {
    "forge.resolve": resolve,
    "forge.add": add,
    "forge.prove": prove,
    "forge.remove": remove,
    "forge.list": list,
    "forge.follow": follow,
    "forge.unfollow": unfollow,
    "forge.log": log,
    "forge.retry": retry,
  },
  views: { forge: { panelOnly: true, read: latestDeliveries } },
  services: { checks: (context) => ({ current: () => currentChecks(context) }) },
  doctor,
  async start(runtime) {
    const service = new ReceiverService(runtime);
    await service.start();
    return () => service.stop();
  },
});
