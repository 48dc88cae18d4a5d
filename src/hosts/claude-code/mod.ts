// Runs inside Claude Code. Its loader reads this code: `$` may only be called in full, as `$.noun.verb(…)`, or be
// passed to a top-level function, and the names of events and variables must be literals.

import { type AgentReply, type AgentReport, type ConversationDetails, conversationId } from "../../core/agent.ts";
import type { Answer } from "../../core/wait.ts";
import { awaitAnswer, Unconfirmed } from "../answering.ts";
import { Backlog } from "../backlog.ts";
import { type Fields, fields, text } from "../fields.ts";
import { type IdleConversation, Link, type Transport } from "../link.ts";
import { tmuxPane } from "../signals.ts";
import { decisionOf, takesDecision } from "./decisions.ts";
import type { Engine, HookResult, Next, On } from "./mod-api.ts";
import { LONGEST_OPENING_MS, NEXT_DIALOG_MS, OpenDialogs } from "./open-dialogs.ts";
import { HOOK_ABILITIES, TERMINAL_ABILITIES, translate } from "./translate.ts";

/** The host's element factory. */
declare function h(element: unknown, props: object, child: unknown): unknown;

const PERSON_ORIGINS = ["composer", "bridge", "sdk"];

interface State {
  interactive: boolean;
  idle: boolean;
  process?: ConversationDetails;
  /** The conversation that waits for wakes. */
  session?: string;
  /** The prompt whose classic hook is running. That hook says neither who sent it nor whether it joins a turn. */
  submitting?: Fields;
  /** The main loop's latest turn, by the id that it takes to stop it. */
  turnId?: string;
  /** The context that the next conversation opens with. */
  opening?: string;
  /** What to show once the prompt that it answers is on the screen. */
  belowPrompt?: string;
  /** The latest stop, if someone else's hook has continued the turn. */
  blockedStop?: AgentReport;
}

const state: State = { interactive: false, idle: true };
const backlog = new Backlog();
const dialogs = new OpenDialogs();

export function register(on: On): void {
  on("session.start", async ($, event, next) => {
    state.interactive = event.isInteractive === true && !(await isOff($));
    attach($, await $.session.id());
    return next(event);
  });
  on("session.state", ($, event, next) => {
    state.idle = event.status === "idle";
    const answered = dialogs.noteStatus(event.status);
    if (answered.length > 0) $.clock.after(NEXT_DIALOG_MS, () => sendAll($, dialogs.confirm(answered)));
    return next(event);
  });
  on("prompt.submit", (_, event, next) => {
    state.submitting = event;
    return next(event).finally(() => {
      if (state.submitting === event) state.submitting = undefined;
    });
  });
  on("turn.start", async ($, event, next) => {
    if (!event.agentId) state.turnId = text(event.turnId);
    if (state.belowPrompt) await display($, state.belowPrompt);
    state.belowPrompt = undefined;
    return next(event);
  });
  on("turn.complete", async ($, event, next) => {
    // Claude Code ignores a block once there have been too many. As a late report, this one takes no reply.
    const stop = event.agentId ? undefined : state.blockedStop;
    if (stop) state.blockedStop = undefined;
    if (stop && !event.isAborted) await send($, { ...stop, at: Date.now() });
    return next(event);
  });
  on("ui.render", { plugin: "tactful", component: "display" }, ($, event) => {
    const { Box, Text } = $.ui.resolve(event);
    return h(Box, { marginTop: 1, marginLeft: 2 }, h(Text, {}, fields(event.props).text));
  });
  on("session.compact", guideSummary);
  on("classic.SessionStart", relay);
  on("classic.UserPromptSubmit", relay);
  on("classic.PermissionRequest", relayRequest);
  on("classic.Elicitation", relay);
  on("classic.ElicitationResult", relay);
  on("classic.SubagentStop", relay);
  on("classic.PostToolUse", relay);
  on("classic.PostToolUseFailure", relay);
  on("classic.Stop", relayStop);
  on("classic.StopFailure", relay);
  on("classic.Interrupt", relay);
  on("classic.PostCompact", relay);
  on("classic.SessionEnd", relay);
}

async function relay($: Engine, payload: Fields, next: Next): Promise<HookResult> {
  const report = translate(payload);
  const reply = report ? await send($, dialogs.track(withOrigin(report))) : {};
  if (report?.signal.type === "stop") state.blockedStop = undefined;
  const result = await next(payload);
  if (!report || report.subagent) return result;

  const { type } = report.signal;
  if (type === "ended") state.session = undefined;
  else if (type === "started" || type === "prompt") attach($, report.session);

  const message = type === "started" ? state.opening : reply.message;
  if (type === "started") state.opening = undefined;
  return withContext(result, message);
}

/**
 * The dialog opens while this runs, so it can wait for an answer from elsewhere. A subagent's opens only after its
 * hooks, and without a terminal there is none: there a wait would hold the agent up.
 */
async function relayRequest($: Engine, payload: Fields, next: Next): Promise<HookResult> {
  const report = translate(payload);
  const signal = report?.signal;
  if (!report || report.subagent || !state.interactive || !takesDecision(signal)) return relay($, payload, next);
  const request = Math.random().toString(36).slice(2);
  await send($, dialogs.track({ ...report, signal: { ...signal, request, answerable: true } }));
  const others = next(payload);
  let isHidden = false;
  const result = await new Promise<HookResult>((decide) => {
    const standBack = (): void => void others.then(decide, () => decide({}));
    others.then((theirs) => theirs.decision && decide(theirs), standBack);
    next.signal.addEventListener("abort", () => decide({}));
    dialogs.whenClosed(request, standBack);
    $.clock.after(LONGEST_OPENING_MS, () => {
      isHidden = dialogs.isHidden(request);
      if (isHidden) standBack();
    });
    const take = (answer: Answer): void => {
      if (isHidden || !dialogs.isShowing) throw new Error("its dialog is not open");
      decide({ decision: decisionOf(signal, answer) });
      if (dialogs.isCrowded(request))
        throw new Unconfirmed("with several dialogs open, it does not tell whether its terminal answered first");
    };
    // A wait on the mod's own clock would use up the hook's ten seconds.
    const sleep = (milliseconds: number) => $.process.run(["sleep", String(milliseconds / 1000)]);
    const dialog = { conversation: conversationId(report), request, isOpen: () => dialogs.isOpen(request), take };
    void awaitAnswer({ ...transportOf($), sleep }, dialog).then(standBack);
  });
  const reports = dialogs.close(request);
  if (isHidden && !result.decision) reports.push(dialogs.track(report));
  $.clock.after(0, () => sendAll($, reports));
  return result;
}

async function sendAll($: Engine, reports: AgentReport[]): Promise<void> {
  for (const report of reports) await send($, report);
}

/** The other hooks go first, since a stop that one of them blocks is no end. */
async function relayStop($: Engine, payload: Fields, next: Next): Promise<HookResult> {
  const result = await next(payload);
  const report = translate(payload);
  if (report?.signal.type !== "stop") return result;
  // After someone else's block, the loop flag does not mean that Tactful has continued the turn.
  const stop = state.blockedStop ? { ...report, signal: { ...report.signal, continued: undefined } } : report;
  const goesOn =
    !result.preventContinuation && (result.block !== undefined || Boolean(result.additionalContext?.length));
  state.blockedStop = goesOn ? stop : undefined;
  return goesOn ? result : withContext(result, (await send($, stop)).message);
}

/** On a stop this continues the turn, as a block would, without being shown as a hook's fault. */
function withContext(result: HookResult, message: string | undefined): HookResult {
  return message ? { ...result, additionalContext: [...(result.additionalContext ?? []), message] } : result;
}

async function guideSummary($: Engine, event: Fields, next: Next): Promise<HookResult> {
  if (event.agentId) return next(event);
  const instructions = await withGuidance($, event.trigger === "manual" ? "manual" : "auto", text(event.instructions));
  return next(instructions ? { ...event, instructions } : event);
}

async function withGuidance($: Engine, trigger: "manual" | "auto", instructions?: string): Promise<string> {
  const session = await $.session.id();
  const { guidance } = await send($, { host: "claude-code", session, signal: { type: "compacting", trigger } });
  return [instructions, guidance].filter(Boolean).join("\n\n");
}

/** A row that the model never reads, and that the mod draws itself: a log row would hold only one line. */
function display($: Engine, words: string): Promise<unknown> {
  const content = [{ type: "text", text: words }];
  return $.session.append({ message: { type: "system", name: "tactful.display", content } }).catch(() => {});
}

function withOrigin(report: AgentReport): AgentReport {
  const { signal } = report;
  const submitted = state.submitting;
  if (signal.type !== "prompt" || !submitted) return report;
  const typed = PERSON_ORIGINS.includes(text(fields(submitted.origin).kind) ?? "");
  return { ...report, signal: { ...signal, from: typed ? undefined : "host", steers: submitted.turnId !== undefined } };
}

async function send($: Engine, report: AgentReport): Promise<AgentReply> {
  if (await isOff($)) return {};
  state.process ??= await takeOver($);
  const { context } = await $.session.usage();
  // The count is that of the last request, so it is stale after a compaction.
  const contextTokens = report.signal.type === "stop" ? context.tokens : undefined;
  const reply = await linkOf($).report({
    ...report,
    abilities: state.interactive ? TERMINAL_ABILITIES : HOOK_ABILITIES,
    details: { ...report.details, ...state.process, contextTokens, contextWindow: context.window },
  });
  if (report.signal.type === "prompt" && !report.signal.steers && !report.subagent) state.belowPrompt = reply.display;
  else if (reply.display) await display($, reply.display);
  return reply;
}

async function isOff($: Engine): Promise<boolean> {
  return (await $.env.get("TACTFUL_OFF")) === "1";
}

/** Tells this process's command hooks, which run after the mod's, that they have nothing to do. */
async function takeOver($: Engine): Promise<ConversationDetails> {
  const { CLAUDE_PID: pid = "" } = await $.process.hookEnv();
  await $.env.set("TACTFUL_MOD", pid);
  return { pid: Number(pid) || undefined, tmux: tmuxPane(await $.env.get("TMUX"), await $.env.get("TMUX_PANE")) };
}

function attach($: Engine, session: string): void {
  if (!state.interactive || state.session === session) return;
  state.session = session;
  const conversation: IdleConversation = {
    host: "claude-code",
    session,
    isOpen: () => state.session === session,
    isIdle: () => state.idle,
    display: (words) => display($, words),
    // A mod's own compaction does not pass through its hook.
    compact: async (focus) => $.session.compact({ instructions: await withGuidance($, "manual", focus) }),
    newSession: (context) => {
      state.opening = context;
      return $.command.run({ command: "clear" });
    },
    wake: async (message) => {
      const { drop } = await $.prompt.submit({ text: message });
      if (drop !== undefined) throw new Error(drop);
    },
    interrupt: () => $.turn.abort({ turnId: state.turnId ?? "" }),
  };
  // On a timer, the loop outlives the hook that began it.
  $.clock.after(0, () => linkOf($).listen(conversation));
}

function linkOf($: Engine): Link {
  return new Link(transportOf($), backlog);
}

function transportOf($: Engine): Transport {
  const { socket: socketPath, isExposed, script } = TACTFUL_ADDRESS;
  return {
    async post(path, body, timeoutMs) {
      // Each time, since a folder in /tmp can be cleared away and made again by someone else.
      if (isExposed && (await $.process.run(["sh", script, "owns-folder"])).exitCode !== 0) {
        throw new Error("The socket's folder is missing, or another user's.");
      }
      return $.http.fetch(`http://localhost${path}`, { method: "POST", body, socketPath, timeoutMs });
    },
    spool: (report) => $.process.run(["sh", script, "spool", report]),
    // A timeout of its own would kill a start that is merely slow.
    start: (timeoutMs) => Promise.race([$.process.run(["sh", script, "start"]), $.clock.sleep(timeoutMs)]),
    sleep: (milliseconds) => $.clock.sleep(milliseconds),
  };
}
