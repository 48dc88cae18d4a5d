import { MINUTE } from "../../../core/duration.ts";
import type { ChecksState } from "../contracts.ts";
import type { Check } from "../model.ts";

/** How long after a push its first check may take to appear. */
const EXPECTED_WITHIN = 2 * MINUTE;
/** While other checks run, a failure waits for theirs up to this many times `settle`. */
const LONGEST_GATHERING = 4;

export type Outcome = Exclude<ChecksState, "running">;

/** What is known of the checks on a branch's head. */
export interface ChecksRecord {
  head?: string;
  /** When the head was pushed, or first seen. */
  since: number;
  /** It stays `running` until an outcome has settled. */
  state: ChecksState;
  /** An outcome that has been seen, and must last a moment to count. */
  settling?: { outcome: Outcome; since: number };
  /** The names of the failures on this head that have been reported. */
  reported: string[];
}

export interface ChecksJudgement {
  record: ChecksRecord;
  /** An outcome that has just settled. */
  settled?: Outcome;
  /** Every failed check, if one of them is news. */
  report?: Check[];
  /** When an outcome that is settling will count. */
  ripeAt?: number;
}

/** After a push, whatever was known is about a head that is gone. */
export function awaitingChecks(record: ChecksRecord | undefined, now: number): ChecksRecord {
  return { head: record?.head, since: now, state: "running", reported: record?.reported ?? [] };
}

/** Whether a report of these failures has ceased to be true: the head has moved on, or one no longer fails. */
export function isOutdated({ head, reported }: ChecksRecord, current: string, checks: Check[]): boolean {
  return head !== current || reported.some((name) => !checks.some((it) => it.name === name && it.state === "failed"));
}

export function judgeChecks(
  earlier: ChecksRecord,
  head: string,
  checks: Check[],
  { now, settle }: { now: number; settle: number },
): ChecksJudgement {
  const known: ChecksRecord = earlier.head === head ? earlier : { ...awaitingChecks(undefined, now), head };
  const failed = checks.filter(({ state }) => state === "failed");
  // A rerun that fails again is no news. One that has passed makes the next failure news again.
  const reported = known.reported.filter((name) => checks.some((it) => it.name === name && it.state !== "passed"));
  const record = { ...known, reported, settling: undefined };
  const outcome = outcomeOf(checks, now - known.since < EXPECTED_WITHIN);
  if (outcome === "running") return { record: { ...record, state: outcome } };

  const hasNews = failed.some(({ name }) => !reported.includes(name));
  if (outcome === known.state && !hasNews) return { record };
  const settling = known.settling?.outcome === outcome ? known.settling : { outcome, since: now };
  const ripeAt = settling.since + settle * (checks.some(({ state }) => state === "running") ? LONGEST_GATHERING : 1);
  if (now < ripeAt) return { record: { ...record, state: "running", settling }, ripeAt };
  return {
    record: { ...record, state: outcome, reported: [...new Set([...reported, ...failed.map(({ name }) => name)])] },
    settled: outcome,
    report: hasNews ? failed : undefined,
  };
}

function outcomeOf(checks: Check[], mayStillCome: boolean): ChecksState {
  const has = (wanted: Check["state"]): boolean => checks.some(({ state }) => state === wanted);
  if (has("failed")) return "failed";
  if (has("running")) return "running";
  if (checks.length === 0) return mayStillCome ? "running" : "none";
  // A run that was cancelled in favour of another of its name does not count.
  const passed = new Set(checks.filter(({ state }) => state === "passed").map(({ name }) => name));
  return checks.every(({ name }) => passed.has(name)) ? "passed" : "none";
}
