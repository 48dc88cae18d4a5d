import * as z from "zod";
import { compileRule, type Rule } from "../../compile/rule.ts";
import { SECOND } from "../../core/duration.ts";
import { messageOf, Refusal, Stopped } from "../../core/errors.ts";
import type { Action, Finding } from "../../core/finding.ts";
import type { Decision, InboxEntry, Notice, Nudge } from "../../core/nudge.ts";
import type { RuleContext, Scope } from "../../core/rule.ts";
import { validate } from "../../core/validation.ts";
import type { Daemon } from "../daemon.ts";
import { LEVELS } from "../settings-book.ts";
import type { Editors } from "./editors.ts";
import type { Face, Roster } from "./face.ts";
import { type EditorCheck, type EditorEvent, type LuaRule, type Prompt, prompt } from "./protocol.ts";

const SOURCE = "Neovim";
const DONE_IN_EDITOR = "It ran in Neovim.";
/** The editor times a condition itself. Silence for this much longer is the editor's fault, not the rule's. */
const GRACE = 2 * SECOND;
const LONGEST_ANSWER = 10 * SECOND;
const PASSED: Decision["outcome"][] = ["raised", "notified", "listed"];

const verdict = z.object({ fires: z.boolean(), evidence: z.string().optional() });

/** The latest condition that held, for one rule in one project. Its payload stays in the editor that ran it. */
interface Found {
  face: Face;
  call: number;
  evidence: unknown;
  /** Set once its action has begun. */
  action?: Promise<void>;
}

/**
 * Runs editors' Lua rules. A `condition` is the check. Its finding has only the rule's description for text until it
 * has passed the gates, and the `action` has given it words and choices with `actions.prompt`.
 */
export class LuaRules {
  readonly #daemon: Daemon;
  readonly #roster: Roster;
  readonly #editors: Editors;
  readonly #changed: () => void;
  /** One for each editor, shared by all Lua rules. The inbox leaves out a choice whose handler is gone. */
  readonly #handlers: Rule["handlers"] = {};
  /** By definition, so that a rule stays the same object, with its health, while the editor's projects change. */
  readonly #compiled = new WeakMap<Face, Map<string, Rule>>();
  readonly #found = new Map<string, Found>();
  readonly #acting = new Set<string>();

  constructor(daemon: Daemon, roster: Roster, editors: Editors, changed: () => void) {
    this.#daemon = daemon;
    this.#roster = roster;
    this.#editors = editors;
    this.#changed = changed;
  }

  /** Puts an editor's rules in force in its projects. Returns what is wrong with those that it had to leave out. */
  publish(face: Face): string[] {
    const { rules, requireProject, dormant } = face.profile;
    const [before, compiled] = [this.#compiled.get(face), new Map<string, Rule>()];
    const faults = new Set<string>();
    const compile = (definition: LuaRule, scope: Scope): Rule[] => {
      const key = JSON.stringify([definition, scope]);
      try {
        const rule = before?.get(key) ?? this.#compile(definition, scope);
        compiled.set(key, rule);
        return [rule];
      } catch (error) {
        faults.add(`The rule ${definition.fields.name} is left out: ${messageOf(error)}`);
        return [];
      }
    };
    const set = (scope: Scope, projects: (string | undefined)[]): void =>
      this.#daemon.engine.setRules(`${face.id}:${scope}`, {
        rules: projects.length > 0 ? rules.flatMap((definition) => compile(definition, scope)) : [],
        projects,
        level: LEVELS.editor,
      });
    this.#handlers[face.id] = async (_, { args }) => {
      await face.ask({ type: "choice", args }, LONGEST_ANSWER).answer;
      return { done: DONE_IN_EDITOR };
    };
    set("project", dormant ? [] : face.projects);
    set("user", dormant || requireProject || face.home !== undefined ? [] : [undefined]);
    this.#compiled.set(face, compiled);
    return [...faults];
  }

  retract(face: Face): void {
    delete this.#handlers[face.id];
    for (const [key, found] of this.#found) if (found.face === face) this.#found.delete(key);
    for (const scope of ["project", "user"]) this.#daemon.engine.setRules(`${face.id}:${scope}`, undefined);
  }

  owns({ rule, project }: Pick<Decision, "rule"> & { project?: string | null }): boolean {
    const place = project ?? undefined;
    return this.#found.has(keyOf(rule, place)) && this.#rule(rule, place) !== undefined;
  }

  /** An entry whose action is about to word it, or to take it back. */
  isUnworded({ rule, project, text }: InboxEntry): boolean {
    const place = project ?? undefined;
    return this.#acting.has(keyOf(rule, place)) && text === this.#placeholder(rule, place);
  }

  decided({ rule, project, outcome }: Decision): void {
    if (PASSED.includes(outcome) && this.owns({ rule, project })) this.#act(rule, project, outcome);
  }

  async prompt(face: Face, { rule: name, project, text, choices }: Prompt): Promise<InboxEntry | undefined> {
    const { engine } = this.#daemon;
    const rule = this.#rule(name, project);
    if (!rule) throw new Refusal(`There is no Lua rule "${name}" here to prompt for. Register it first.`);
    if (rule.priority === "none") return undefined;
    const actions = choices.map((choice, index): Action => ({ ...choice, id: `${index + 1}`, handler: face.id }));
    const evidence = this.#found.get(keyOf(name, project))?.evidence;
    return engine.submit(rule, project, { text, actions, evidence });
  }

  /** Tells the person of an entry that now has its words. */
  announce(entry: InboxEntry, interrupt: boolean): void {
    const { ladder } = this.#daemon.engine;
    if (interrupt && ladder.mayInterrupt(entry.id)) ladder.start(entry.id);
    else this.#editors.mention(entry);
  }

  /** As `tactful check`, but it also forces the editor's event rules, and waits for the actions of Lua rules. */
  async check(face: Face, project: string | undefined, only: string | undefined): Promise<EditorCheck> {
    const { engine } = this.#daemon;
    const onEvents = face.profile.rules.flatMap(({ fields }) => (fields.on ? [fields.name] : []));
    const forced = engine.explain
      .rules(project)
      .filter(({ name, enabled, priority }) => onEvents.includes(name) && enabled && priority !== "none")
      .map(({ name }) => name);
    const names = only === undefined ? [undefined, ...forced] : [only];
    const results = await Promise.all(names.map((name) => engine.check(project, name)));
    const findings = results.flatMap((result) => result.findings);
    for (const finding of findings.filter(({ rule }) => this.owns({ rule, project }))) {
      // The engine keeps nothing of a forced event rule, so no decision starts its action.
      if (forced.includes(finding.rule)) this.#act(finding.rule, project, "listed");
      await this.#found.get(keyOf(finding.rule, project))?.action;
      finding.text = this.#open(finding.rule, project)?.text ?? finding.text;
    }
    const asked = findings.length > 0 ? engine.inbox({ project }).find(({ rule }) => rule === only) : undefined;
    const entry = asked && engine.ladder.mayInterrupt(asked.id) ? asked : undefined;
    return { findings, errors: results.flatMap((result) => result.errors), entry };
  }

  #compile({ fields, timeout }: LuaRule, scope: Scope): Rule {
    const check = (context: RuleContext<string>): Promise<Finding | undefined> =>
      this.#condition(fields.name, timeout, context);
    return {
      ...compileRule({ ...fields, name: "lua", scope, check }, SOURCE),
      // No file is named after it, so it may be "git:ticket" or "work/ticket".
      name: fields.name,
      timeout: timeout + 2 * GRACE,
      handlers: this.#handlers,
      reachesHosts: false,
      wordedLater: true,
    };
  }

  async #condition(rule: string, timeout: number, context: RuleContext<string>): Promise<Finding | undefined> {
    const { project, cause, state, now } = context;
    const event = cause === "event" ? (context.event.data as EditorEvent & { editor: string }) : undefined;
    const face = this.#roster
      .editors(project)
      .filter(({ id }) => !event || id === event.editor)
      .find(({ profile }) => profile.rules.some(({ fields }) => fields.name === rule));
    if (!face) throw new Stopped("no open editor has this rule");
    const { call, answer } = face.ask({ type: "condition", rule, project, event }, timeout + GRACE);
    const { fires, evidence: payload } = validate(verdict, await answer);
    if (!fires) return undefined;

    const key = keyOf(rule, project);
    const open = this.#open(rule, project);
    // A payload may hold a time or a count, so an open entry keeps its evidence: otherwise no choice would outlast
    // the recheck before it. Without a payload there is nothing to compare, and a dismissal ends with the cooldown.
    const evidence = event
      ? undefined
      : ((open && (this.#found.get(key)?.evidence ?? state.evidence)) ?? payload ?? now);
    if (!event) state.evidence = evidence;
    this.#found.set(key, { face, call, evidence });
    const actions = open?.actions.filter((action) => "handler" in action && action.handler in this.#handlers);
    return { text: open?.text ?? this.#placeholder(rule, project), actions, evidence };
  }

  #act(rule: string, project: string | undefined, outcome: Decision["outcome"]): void {
    const key = keyOf(rule, project);
    const found = this.#found.get(key);
    if (!found || found.action) return;
    this.#acting.add(key);
    found.action = this.#runAction(found, rule, project, outcome)
      .catch((error) => found.face.send({ type: "notify", text: `The action of ${rule} failed: ${messageOf(error)}` }))
      .finally(() => {
        this.#acting.delete(key);
        this.#changed();
      });
  }

  async #runAction(found: Found, rule: string, project: string | undefined, outcome: string): Promise<void> {
    const question = { type: "action", condition: found.call, interrupt: outcome !== "notified" } as const;
    // An editor that is busy, perhaps in a dialog of this very action, leaves a plain entry.
    const said = await found.face.ask(question, LONGEST_ANSWER).answer.catch(() => false);
    if (said) {
      const entry = await this.prompt(found.face, validate(prompt, said));
      if (entry && outcome !== "listed") this.announce(entry, question.interrupt);
    } else if (said === undefined && this.#open(rule, project)?.text === this.#placeholder(rule, project)) {
      this.#daemon.engine.withdraw(
        this.#daemon.engine.rule(project, rule),
        project,
        "its action ran, and had nothing to ask",
      );
    }
  }

  #open(rule: string, project: string | undefined): Nudge<Notice> | undefined {
    return this.#daemon.store.nudges
      .unsent(rule)
      .filter((nudge) => nudge.outlet === "inbox")
      .find(({ route, status }) => route.project === project && status !== "dismissed");
  }

  #placeholder(rule: string, project: string | undefined): string {
    return this.#rule(rule, project)?.description.trim() || rule;
  }

  #rule(name: string, project: string | undefined): Rule | undefined {
    const rule = this.#daemon.engine.findRule(project, name);
    return rule?.source === SOURCE ? rule : undefined;
  }
}

function keyOf(rule: string, project: string | undefined): string {
  return JSON.stringify([rule, project]);
}
