import { ownBoxes, type PlacedBox, type TracedBox } from "../../../checklist/diff.ts";
import { digest } from "../../../core/digest.ts";

/** `at` is by the forge's clock. */
interface Change {
  checked: boolean;
  at: number;
}

interface Toggle extends Change {
  by: string;
  untraced: boolean;
  /** The box's key when it was toggled. Anyone who can edit the text may reword it afterwards. */
  key: string;
}

interface BoxState {
  /** The last handled state: what the agent wrote or was told, or else what the box had when first seen. */
  checked: boolean;
  /** `checked` is only what some edit started from. That edit may have overtaken others. */
  assumed?: boolean;
  /** The time of the latest toggle that has been settled. */
  settledAt?: number;
  /** The time of the agent's own latest change. */
  agentAt?: number;
  /** The latest change by someone who may not trigger, or whom the forge would not name. */
  foreign?: Change & { by?: string };
  /** Toggles by people who may trigger, waiting for the window to close. */
  toggles?: Toggle[];
}

/**
 * The last handled version of one text, box by box. Deliveries come late, twice and out of order, so none is believed
 * about the state of the text: each only says who moved which box. Keys are digests, so nobody's words are kept.
 */
export interface BoxRecord {
  boxes: Record<string, BoxState>;
  /** The time of the latest version seen. */
  seenAt: number;
  /** The time of the agent's latest edit. */
  agentAt?: number;
}

export interface Editor {
  role: "agent" | "writer" | "foreign";
  login: string;
}

export interface NetFlip {
  /** The box's key when it was last toggled. */
  key: string;
  checked: boolean;
  by: string[];
  untraced: boolean;
  /** The agent's own edit has since reversed it, or removed the box. */
  undone: boolean;
}

/** Of one box in one window. Older ones are dropped, so that a flood costs the same for each delivery. */
const MOST_TOGGLES = 99;

export function keyOfBox({ place, label, repeat }: PlacedBox): string {
  return digest([place, label, repeat]);
}

export function recordOf(body: string, at: number): BoxRecord {
  return {
    seenAt: at,
    boxes: Object.fromEntries(ownBoxes(body).map((box) => [keyOfBox(box), { checked: box.checked }])),
  };
}

/** Adds one edit to the record, in place. */
export function noteEdit(record: BoxRecord, trace: TracedBox[], editor: Editor, at: number): void {
  const left = new Map(Object.entries(record.boxes));
  const boxes: BoxRecord["boxes"] = {};
  for (const { box, earlier, change } of trace) {
    const key = keyOfBox(box);
    const from = earlier && left.has(keyOfBox(earlier)) ? keyOfBox(earlier) : key;
    const state = left.get(from) ?? { checked: change ? !box.checked : box.checked, assumed: true };
    left.delete(from);
    boxes[key] = state;
    if (change) noteChange(state, editor, { checked: box.checked, at }, { key, untraced: change === "untraced" });
  }
  // A box that this version lacks is forgotten, unless it has toggles to settle or a later version was seen.
  for (const [key, state] of left) if (state.toggles || at <= record.seenAt) boxes[key] ??= state;
  record.boxes = boxes;
  record.seenAt = Math.max(record.seenAt, at);
  if (editor.role === "agent") record.agentAt = Math.max(record.agentAt ?? 0, at);
}

function noteChange(state: BoxState, editor: Editor, change: Change, box: Pick<Toggle, "key" | "untraced">): void {
  if (editor.role === "writer") {
    state.toggles = [...(state.toggles ?? []), { ...change, ...box, by: editor.login }].slice(-MOST_TOGGLES);
    // This may be the very edit that a poll saw first, or that was retried once its editor's rights were known.
    const { by = editor.login, checked } = state.foreign ?? {};
    if (by === editor.login && checked === change.checked && change.at > (state.settledAt ?? -1)) delete state.foreign;
  } else if (editor.role === "foreign") {
    if (state.assumed && !state.foreign && !state.toggles) state.checked = !change.checked;
    if (change.at >= (state.foreign?.at ?? 0)) state.foreign = { ...change, by: editor.login };
  } else if (change.at >= Math.max(state.agentAt ?? 0, state.settledAt ?? 0)) {
    Object.assign(state, { checked: change.checked, agentAt: change.at, assumed: undefined });
  }
}

/** Whether the text contradicts a waiting toggle, for a reason that may be in a delivery still on its way. */
export function isUnexplained(record: BoxRecord, body: string): boolean {
  const states = statesIn(body);
  return Object.entries(record.boxes).some(([key, state]) => {
    const now = states.get(key);
    const toggles = state.toggles ?? [];
    if (freshOf(state).length === 0 || toggles.some(({ checked }) => checked === now)) return false;
    return !isOverwritten(record, state, now) && !isForeign(state);
  });
}

/** Closes the window: compares the text as just read with the record, which it updates in place. */
export function settleBoxes(record: BoxRecord, body: string): NetFlip[] {
  const states = statesIn(body);
  const flips: NetFlip[] = [];
  for (const key of new Set([...states.keys(), ...Object.keys(record.boxes)])) {
    const state = record.boxes[key];
    if (!state?.toggles) continue;
    const now = states.get(key);
    const checked = netChange(record, state, now);
    const causes = state.toggles.filter((toggle) => toggle.checked === checked);
    const last = causes.at(-1);
    if (last) {
      const by = [...new Set(causes.map((toggle) => toggle.by))];
      const untraced = causes.every((toggle) => toggle.untraced);
      flips.push({ key: last.key, checked: last.checked, by, untraced, undone: checked !== now });
    }
    if (state.toggles.some((toggle) => toggle.checked === now) && !isForeign(state)) {
      Object.assign(state, { checked: now, assumed: undefined, foreign: undefined });
    }
    state.settledAt = Math.max(state.settledAt ?? 0, latest(state.toggles));
    state.toggles = undefined;
  }
  return flips;
}

/** The state to which people who may trigger have brought a box, unless that is where it was. */
function netChange(record: BoxRecord, state: BoxState, now: boolean | undefined): boolean | undefined {
  const toggles = state.toggles ?? [];
  const fresh = freshOf(state);
  if (isOverwritten(record, state, now)) return balanceOf(fresh);
  if (isForeign(state) || !toggles.some(({ checked }) => checked === now)) return undefined;
  // New toggles that all go one way are a change even if the record missed the edit that came before them.
  if (fresh.length > 0 && !state.foreign && toggles.every(({ checked }) => checked === now)) return now;
  const start = state.assumed ? startOf(toggles) : state.checked;
  return start === !now ? now : undefined;
}

function isOverwritten(record: BoxRecord, state: BoxState, now: boolean | undefined): boolean {
  const agentAt = now === undefined ? record.agentAt : now === state.checked ? state.agentAt : undefined;
  return agentAt !== undefined && agentAt >= latest(state.toggles ?? []);
}

/** Whether someone else may have moved it last. Within one second the order is unknown, and doubt wakes nothing. */
function isForeign({ foreign, toggles = [] }: BoxState): boolean {
  return foreign !== undefined && foreign.at >= latest(toggles);
}

function freshOf({ toggles = [], settledAt = -1 }: BoxState): Toggle[] {
  return toggles.filter(({ at }) => at > settledAt);
}

function latest(toggles: Toggle[]): number {
  return toggles.reduce((most, { at }) => Math.max(most, at), 0);
}

/** The direction that more toggles go in. */
function balanceOf(toggles: Toggle[]): boolean | undefined {
  const ticks = toggles.filter(({ checked }) => checked).length;
  return ticks * 2 === toggles.length ? undefined : ticks * 2 > toggles.length;
}

/** The state before these toggles, from the first second in which they do not cancel out. */
function startOf(toggles: Toggle[]): boolean | undefined {
  for (const second of new Set(toggles.map(({ at }) => at).sort((a, b) => a - b))) {
    const direction = balanceOf(toggles.filter(({ at }) => at === second));
    if (direction !== undefined) return !direction;
  }
  return undefined;
}

function statesIn(body: string): Map<string, boolean> {
  return new Map(ownBoxes(body).map((box) => [keyOfBox(box), box.checked]));
}

/** A box that no delivery has shown counts as unticked. */
function stateOf(record: BoxRecord, key: string): BoxState {
  return record.boxes[key] ?? { checked: false };
}

/** The boxes of a polled version whose states no delivery accounts for, by key. */
export function unattributedIn(record: BoxRecord | undefined, body: string, at: number): Map<string, boolean> {
  if (!record || at < record.seenAt) return new Map();
  const moved = [...statesIn(body)].filter(([key, checked]) => {
    const state = stateOf(record, key);
    const lastSeen = state.foreign && state.foreign.at >= (state.agentAt ?? 0) ? state.foreign : state;
    return !state.toggles && lastSeen.checked !== checked;
  });
  return new Map(moved);
}

/** Records those boxes, in place, as moved by someone unknown. */
export function noteUnattributed(record: BoxRecord, body: string, at: number): void {
  for (const [key, checked] of unattributedIn(record, body, at)) {
    record.boxes[key] = { ...stateOf(record, key), foreign: { checked, at } };
  }
}

/** The text with every box in its last handled state, so that no one else's toggle reaches the agent. */
export function vouchedFor(record: BoxRecord | undefined, body: string): { body: string; reverted: number } {
  if (!record) return { body, reverted: 0 };
  const lines = body.split("\n");
  const changed = ownBoxes(body).filter((box) => stateOf(record, keyOfBox(box)).checked !== box.checked);
  for (const { line, checked } of changed) {
    lines[line - 1] = (lines[line - 1] ?? "").replace(/\[[ \t\fxX]\]/, checked ? "[ ]" : "[x]");
  }
  return { body: lines.join("\n"), reverted: changed.length };
}
