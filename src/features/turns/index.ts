import { defineFeature } from "../../core/feature.ts";
import { agentWaiting, waitingListener } from "./agent-waiting.ts";
import { followers, followTool, herdEvents, herdListeners } from "./herd.ts";
import { holdOn } from "./holds.ts";
import { lapseListener, lapses } from "./lapses.ts";
import { answers, needsInput } from "./needs-input.ts";
import { noteListener, notes, noteTool, noteToSelf } from "./notes.ts";
import { listThreads, markerListener, outcomeTool, statuses, turnOutcome } from "./outcome.ts";
import { askTool, questionListeners, questions, questionsOf } from "./questions.ts";
import { recovery } from "./recovery.ts";
import { diagnoseRestart, holdForRestart, restartCommands, restartListener, restartPrep, restarts } from "./restart.ts";
import { agentSilent } from "./silence.ts";
import { teamCommands } from "./team/commands.ts";
import { doings, doingsListener } from "./team/doings.ts";
import { agentInterrupted, interruptListener } from "./team/interrupts.ts";
import { agentTool } from "./team/lead.ts";
import { agentMessage, letters, messageListeners, speakers, tellRule } from "./team/messages.ts";
import { roster } from "./team/roster.ts";
import { replySettings, threadRouting } from "./thread-routing.ts";
import { refusalListener, timerCommands, timerListener, timerRule, timers, timersOf, timerTool } from "./timers.ts";
import { untestedChanges } from "./untested.ts";
import { openWaits, waitListeners, wanted } from "./waits.ts";

export const turns = defineFeature({
  name: "turns",
  rules: [
    timerRule,
    needsInput,
    agentWaiting,
    agentSilent,
    herdEvents,
    tellRule,
    agentMessage,
    agentInterrupted,
    noteToSelf,
    recovery,
    restartPrep,
    turnOutcome,
    threadRouting,
    untestedChanges,
  ],
  events: [
    "wait.began",
    "wait.ended",
    "question.asked",
    "question.answered",
    "subject.followed",
    "timer.due",
    "timer.refused",
    "herd.settled",
    "message.told",
    "message.lapsed",
    "message.sent",
    "interrupt.ordered",
    "interrupt.due",
    "restart.requested",
    "restart.finished",
  ],
  promptEvents: ["question.answered", "message.told"],
  relayedEvents: ["message.sent"],
  holds: holdForRestart,
  tables: [timers, wanted, questions, answers, notes, lapses, followers, doings, letters, speakers, restarts, statuses],
  settings: [replySettings],
  listeners: [
    lapseListener,
    noteListener,
    timerListener,
    refusalListener,
    ...waitListeners,
    ...questionListeners,
    waitingListener,
    doingsListener,
    ...messageListeners,
    interruptListener,
    ...herdListeners,
    restartListener,
    markerListener,
  ],
  tools: [timerTool, noteTool, askTool, outcomeTool, followTool, agentTool],
  commands: { ...timerCommands, ...restartCommands, ...teamCommands, "threads.list": listThreads },
  views: { timers: { panelOnly: true, read: timersOf }, agents: { read: roster } },
  services: {
    waits: (context) => ({ of: (conversation) => openWaits(context, conversation) }),
    holds: (context) => ({ on: (rule) => holdOn(context, rule) }),
    questions: (context) => ({
      openQuestions: () =>
        (context.conversation ? questionsOf(context, context.conversation) : []).map(({ text }) => text),
    }),
  },
  doctor: diagnoseRestart,
});
