import type { AgentReport, ConversationDetails, Signal } from "../core/agent.ts";
import type { Conversation } from "../core/conversation.ts";
import { failureOf } from "./failures.ts";
import type { Host } from "./host.ts";
import { findHost } from "./index.ts";
import { ownWords } from "./own-words.ts";
import { isServer } from "./servers.ts";
import { startingSize } from "./starting-size.ts";

function withOwnWords(signal: Signal): Signal {
  if (signal.type !== "prompt" || signal.from) return signal;
  const text = ownWords(signal.text);
  // Whoever sends only a selection has still pressed Enter, but a reminder by itself is the host's doing.
  const isHosts = text === "" && /^\s*<system[-_]reminder/.test(signal.text);
  return isHosts ? { ...signal, from: "host" } : { ...signal, text };
}

function withCauses(signal: Signal, now: number): Signal {
  if (signal.type !== "stop") return signal;
  const { failed, failure, reply = "", backgroundWork, backgroundCommands } = signal;
  return {
    ...signal,
    failure: failed ? failureOf(reply, now, failure) : undefined,
    backgroundWork: backgroundWork && !backgroundCommands?.every(isServer),
  };
}

function compactionDetails(host: Host, { signal, details }: AgentReport, known?: Conversation): ConversationDetails {
  const { contextWindow = known?.contextWindow, transcript, startingTokens = known?.startingTokens } = details ?? {};
  const isDue = startingTokens === undefined && signal.type === "stop" && transcript;
  return {
    compactCommand: host.compaction.command,
    compactsAt: host.compaction.startsAt(contextWindow),
    startingTokens: isDue && host.transcript ? startingSize(host.transcript, transcript) : startingTokens,
  };
}

/**
 * The last step of every report, from a hook, an adapter of any version or a transcript: a prompt keeps only the
 * person's words, a stop gets its causes, and the details gain what is known of the host.
 * `known` is the conversation before this report.
 */
export function interpret(report: AgentReport, known?: Conversation, now = report.at ?? Date.now()): AgentReport {
  const host = findHost(report.host);
  const details = host ? { ...report.details, ...compactionDetails(host, report, known) } : report.details;
  return { ...report, signal: withCauses(withOwnWords(report.signal), now), details };
}
