import { defineFeature } from "../../core/feature.ts";
import { claims, firstSpeakers } from "./claims.ts";
import { conflictAhead } from "./conflict.ts";
import { docsStale } from "./docs.ts";
import { fileKinds } from "./files.ts";
import { forgottenWork, landedTips } from "./forgotten.ts";
import { reviewIncoming } from "./incoming.ts";
import { openTodos } from "./markers.ts";
import { polls } from "./polling.ts";
import { pushedBranches } from "./pushed.ts";
import { docSettings, gitSettings, testSettings, todoSettings } from "./settings.ts";
import { countSourceWrites, markTested, testListeners, testRecords, testRuns, testsStale } from "./tests.ts";
import { uncommittedChanges } from "./uncommitted.ts";
import { earlyAsks, unpushedCommits } from "./unpushed.ts";
import { workMemories } from "./waiting-work.ts";

export const hygiene = defineFeature({
  name: "hygiene",
  // review_incoming starts its poll first, so that unpushed_commits of the same tick can wait for the answer.
  rules: [
    uncommittedChanges,
    reviewIncoming,
    unpushedCommits,
    forgottenWork,
    conflictAhead,
    countSourceWrites,
    testsStale,
    docsStale,
    openTodos,
  ]
    // Nothing here can be mended from a phone.
    .map((rule) => ({ ...rule, push: false })),
  events: ["tests.passed", "tests.failed", "tests.ran", "commit.made"],
  tables: [polls, claims, firstSpeakers, pushedBranches, landedTips, earlyAsks, testRecords, workMemories],
  settings: [gitSettings, testSettings, todoSettings, docSettings],
  listeners: testListeners,
  commands: { "tests.passed": markTested },
  services: { source: fileKinds, testRuns },
});
