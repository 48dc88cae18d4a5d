import { randomUUID } from "node:crypto";
import { GUARD_EVENT, type Rule } from "../compile/rule.ts";
import { conversationId } from "../core/agent.ts";
import { digest } from "../core/digest.ts";
import { formatDuration, SECOND } from "../core/duration.ts";
import { messageOf } from "../core/errors.ts";
import type { Event, Route } from "../core/event.ts";
import { type GuardReply, type GuardRequest, type Objection, replyTo, strictest } from "../core/guard.ts";
import { estimateTokens } from "../core/text.ts";
import { toolCallOf } from "../core/tool-call.ts";
import type { Base } from "./base.ts";
import type { CheckOutcome, Checks } from "./checks/checks.ts";
import { EngineContext } from "./checks/context.ts";
import type { Match } from "./checks/matching.ts";
import { contained } from "./faults.ts";
import { atMost } from "./waiting.ts";

/** A call waits no longer for its guards, whatever their timeouts and however many calls are ahead of it. */
const LONGEST_WAIT = 20 * SECOND;
const OUTCOMES = { deny: "denied", ask: "asked", warn: "warned" } as const;

/** The way from a tool call to a verdict. It passes no gate. */
export class Guards {
  readonly #base: Base;
  readonly #checks: Checks;

  constructor(base: Base, checks: Checks) {
    this.#base = base;
    this.#checks = checks;
  }

  /** Switched on or not. The list is a new one whenever the rules or their config have changed. */
  of(project: string | undefined): readonly Rule[] | undefined {
    return this.#base.registry.view(project).byKind.get(GUARD_EVENT);
  }

  /** With those that are snoozed, since a snooze ends by itself. */
  inForce(project: string | undefined): Rule[] {
    return this.of(project)?.filter((rule) => this.#base.controls.isEnabled(rule)) ?? [];
  }

  async judge(request: GuardRequest, canAsk: () => boolean): Promise<GuardReply> {
    const event = this.#eventOf(request);
    const loading = this.#base.machine.prepare(event.project);
    if (loading) await loading;
    const matches = this.#checks.matching.matches(event);
    if (matches.length === 0) return {};
    let objections = (await Promise.all(matches.map((match) => this.#hear(match, event)))).flat();
    const reply = replyTo(objections, canAsk);
    if (!reply.verdict) return reply;

    const { tool, command, folder, input, ...call } = request.call;
    const isWithheld = reply.verdict === "deny" && strictest(objections) === "ask";
    const asked = objections.filter(({ verdict }) => verdict === "ask");
    // A shell call may be described in other words the second time.
    const deed = command === undefined ? (input ?? { ...call, call: undefined }) : [command, folder];
    const key = isWithheld ? digest([tool, request.cwd, deed, asked.map(({ rule }) => rule)]) : "";
    if (isWithheld && this.#isWaived(event, key)) {
      this.record(event, asked, tool, "you had allowed it once");
      objections = objections.filter(({ verdict }) => verdict === "warn");
      this.record(event, objections, tool);
      return replyTo(objections, canAsk);
    }
    this.record(event, objections, isWithheld ? `${tool} (denied for now, as the host cannot ask)` : tool);
    const content = { ...event.content, output: asked.map(({ text }) => text).join(" ") };
    if (isWithheld) this.#write((unit) => unit.emit({ kind: "tool.withheld", data: { key }, content }, event));
    return reply;
  }

  /** For `why` and `stats`. */
  record(place: Route & { at: number }, objections: readonly Objection[], tool: string, lifted?: string): void {
    const { bulletins, store } = this.#base;
    const { at, project, conversation } = place;
    const winner = strictest(objections);
    this.#write(() => {
      for (const { rule, verdict, text } of objections) {
        const unheard = lifted ?? (winner === "deny" && verdict !== winner ? "another guard denied it" : undefined);
        const outcome = unheard ? "dropped" : OUTCOMES[verdict];
        const reason = `a call of ${tool}${unheard ? `: ${unheard}` : ""}`;
        bulletins.decided(
          { at, rule, outcome, reason, project, conversation },
          text,
          verdict === "ask" ? "display" : "message",
        );
        if (!unheard) store.history.count(rule, { shown: 1, tokens: verdict === "ask" ? 0 : estimateTokens(text) });
      }
    });
  }

  /** A verdict stands even if it cannot be stored. */
  #write(work: Parameters<Base["write"]>[0]): void {
    try {
      this.#base.write(work);
    } catch (error) {
      this.#base.log(`A verdict could not be recorded: ${messageOf(error)}`);
    }
  }

  async #hear(match: Match, event: Event): Promise<Objection[]> {
    const { rule } = match;
    const { clock, controls } = this.#base;
    const running = this.#checks.run({ ...match, cause: "event", event });
    let outcome: CheckOutcome = { findings: [], error: `it took more than ${formatDuration(LONGEST_WAIT)}` };
    if (running instanceof Promise)
      await atMost(
        LONGEST_WAIT,
        running.then((found) => (outcome = found)),
        clock,
      );
    else outcome = running;

    const { verdict: usual = "deny", onError } = rule.guard ?? {};
    const objection = ({ text, verdict = usual }: { text: string; verdict?: Objection["verdict"] }): Objection => ({
      rule: rule.name,
      label: rule.label,
      verdict,
      text,
    });
    if (outcome.error === undefined) return outcome.findings.map(objection);
    if (!controls.isEnabled(rule) || controls.snoozedUntil(rule.name, clock.now())) return [];
    if (rule.isPlain) return [objection({ text: rule.text ?? "" })];
    const text = `This guard could not check the call: ${outcome.error}`;
    return onError === "deny" ? [objection({ text, verdict: "deny" })] : [];
  }

  #isWaived(event: Event, key: string): boolean {
    const base = this.#base;
    return base.features.some(({ name, waives }) => {
      if (!waives) return false;
      const context = new EngineContext(base, event, { author: name });
      if (!contained(base, name, "its waiver", () => waives(context, key))) return false;
      base.write((unit) => unit.save(context.changes, event));
      return true;
    });
  }

  #eventOf({ call: reported, cwd, subagent, ...speaker }: GuardRequest): Event {
    const { store, machine, clock } = this.#base;
    const conversation = conversationId(speaker);
    const known = store.conversations.get(conversation);
    const call = toolCallOf(reported, cwd ?? known?.cwd, machine.home);
    return {
      ...{ id: randomUUID(), kind: GUARD_EVENT, at: clock.now(), conversation, subagent, turn: known?.turn?.id },
      origin: known?.turn?.origin === "nudge" ? "nudge" : "agent",
      project: cwd === undefined || cwd === known?.cwd ? known?.project : machine.projectOf(cwd),
      data: { tool: call.name, kind: call.kind },
      content: { call, command: call.line, input: reported.input },
    };
  }
}
