import { type Conversation, isRunning } from "../../core/conversation.ts";
import { isWithin, SECOND } from "../../core/duration.ts";
import { type Message, type Nudge, type Order, reachesAgentLate } from "../../core/nudge.ts";
import type { Base } from "../base.ts";
import type { Checks } from "../checks/checks.ts";
import { keyOf } from "../checks/lanes.ts";
import { clear } from "../decide/transition.ts";
import { LONGEST_WAIT_FOR_RULES, type Pending } from "../waiting.ts";
import { recheck } from "./recheck.ts";

/** Long enough for the grace after a stop, and for an adapter to ask. */
const FRESH_FOR = 5 * SECOND;

/** Sees to it that a slow check can still keep an agent going, and that what it found is true when it is said. */
export class Continuations {
  readonly #base: Base;
  readonly #checks: Checks;

  constructor(base: Base, checks: Checks) {
    this.#base = base;
    this.#checks = checks;
  }

  /** What the reply to a stop waits for: the running check of a rule with a grant, if the host cannot be woken. */
  holding(id: string): Promise<unknown> | undefined {
    const { project, abilities, turn, grants } = this.#base.store.conversations.get(id) ?? {};
    if (abilities?.wake || abilities?.continue !== "inline" || turn?.outcome !== "completed") return undefined;
    const granted = [...this.#base.registry.view(project).byName.values()].filter(
      ({ name, tries }) => tries || grants?.some(({ rule }) => rule === name),
    );
    const running = granted.map(({ name }) => this.#checks.lanes.last(name, `conversation:${id}`)).find(Boolean);
    return running ?? (granted.length > 0 ? this.#base.machine.prepare(project) : undefined);
  }

  /** Whether a nudge may be said as it is. If not, it is checked again, and offered anew if it still holds. */
  isFresh(nudge: Nudge<Message | Order>, conversation: Conversation, awaited?: Pending): boolean {
    if (nudge.outlet !== "message" || nudge.checkedAt === undefined) return true;
    const { clock, store, work, write, bulletins } = this.#base;
    const { id, turn, lastSeenAt, abilities } = conversation;
    const isInLaterTurn = turn !== undefined && isRunning(conversation) && nudge.turn !== turn.id;
    if (isInLaterTurn && nudge.midTurn && nudge.checkedAt >= turn.startedAt) return true;
    if (nudge.checkedAt >= lastSeenAt && isWithin(nudge.updatedAt, FRESH_FOR, clock.now())) return true;
    if (this.#checks.lanes.last(nudge.rule, nudge.scope)) return false;

    const check = this.#checks.sources.get(keyOf(nudge.rule, nudge.scope));
    const isTooSlow = nudge.updatedAt - nudge.checkedAt > LONGEST_WAIT_FOR_RULES && nudge.turn !== turn?.id;
    // A slow check misses the prompt. This turn's end runs it anyway, but where that cannot reach the agent either, a
    // tool's result must carry it.
    const goesMidTurn = isTooSlow && isInLaterTurn && !reachesAgentLate(nudge, abilities);
    if (!check || (isTooSlow && !goesMidTurn)) {
      write(() => clear(this.#base, nudge, "it had waited, and could not be checked again in time"));
      return false;
    }
    const checkedAt = clock.now();
    const rechecked = recheck(this.#base, this.#checks, {
      check,
      waiting: () => store.nudges.withStatus("queued", id).filter((waiting) => waiting.id === nudge.id),
      renew(now) {
        bulletins.send({ type: "agent", conversation: id });
        return { checkedAt, updatedAt: now, ...(goesMidTurn && { midTurn: true }) };
      },
    });
    for (const pending of [work, awaited]) pending?.add(rechecked);
    return false;
  }
}
