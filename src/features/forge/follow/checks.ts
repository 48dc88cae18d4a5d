import { plural } from "../../../core/text.ts";
import { isHeard, rightsOf, whyIgnored } from "../decide/rights.ts";
import type { JobRun } from "../jobs/run.ts";
import { type Account, type Check, type PullRequest, sameName } from "../model.ts";
import { isOutdated, judgeChecks } from "../pure/checks.ts";
import { withoutKnownSecrets, withoutSecrets } from "../secrets.ts";
import type { ForgeStore } from "../store.ts";
import { type Follow, messages } from "../tables.ts";
import { describeFailures, type Failure, MOST_DETAILED } from "../wake/failures.ts";
import { describe } from "./follows.ts";
import { sendNews, withdrawNews } from "./news.ts";

export interface ChecksReading {
  at: number;
  head: string;
  checks: Failure[];
  /** Someone who may not trigger, and who decides what these checks print. */
  outsider?: Account;
}

/** Logs and rights are fetched only for a failure that is about to be reported. */
export async function readChecks(
  run: JobRun,
  follow: Follow,
  head: string,
  pull?: PullRequest,
): Promise<ChecksReading> {
  const checks = await run.api.checksOn(head, pull?.forkOwner);
  const at = run.clock.now();
  const { settled, report = [] } = judgeChecks(follow.checks, head, checks, { now: at, settle: run.settings.settle });
  const outsider =
    (settled && pull && (await outsiderIn(run, pull))) ||
    (report.length > 0 &&
      (await outsiderBehind(run, { branch: pull?.branch ?? follow.branch ?? "", head }, pull, report)));
  if (outsider) return { at, head, checks, outsider };
  const withLog = async (check: Check): Promise<Failure> =>
    report.slice(0, MOST_DETAILED).includes(check)
      ? { ...check, logText: await run.api.logOf(check, head).catch(() => undefined) }
      : check;
  return { at, head, checks: await Promise.all(checks.map(withLog)) };
}

/** Only writers push to the repository's own branches. A fork is its owner's. */
async function outsiderIn(run: JobRun, { forkOwner }: PullRequest): Promise<Account | undefined> {
  if (!forkOwner || sameName(forkOwner.login, run.repository.account)) return undefined;
  return (await rightsOf(run, forkOwner)) === "write" ? undefined : forkOwner;
}

/** Anyone can open a pull request from someone else's branch. That starts checks, which may print its title and text. */
async function outsiderBehind(
  run: JobRun,
  { branch, head }: Pick<PullRequest, "branch" | "head">,
  pull: PullRequest | undefined,
  failures: Check[],
): Promise<Account | undefined> {
  const known = [pull?.author, ...failures.map(({ startedBy }) => startedBy)];
  const people = [...known, ...(await run.api.proposersOf(branch, head))].flatMap((each) => each ?? []);
  for (const person of new Map(people.map((each) => [each.login, each])).values()) {
    // An app, or an account that the person has listed as automated, works for the repository.
    const isInsider = sameName(person.login, run.repository.account) || whyIgnored(run, person) !== undefined;
    if (!isInsider && !(await isHeard(run, person, false))) return person;
  }
  return undefined;
}

/** Returns the follow for the caller to store, and when an outcome that is settling will count. */
export function recordChecks(
  run: JobRun,
  store: ForgeStore,
  before: Follow,
  { at, head, checks, outsider }: ChecksReading,
): { follow: Follow; ripeAt?: number } {
  const { context } = store;
  const why = before.checks.head === head ? "the check no longer fails" : "the branch has a new head";
  const known = isOutdated(before.checks, head, checks) ? withdrawNews(store, before, why, "checks") : before;
  const { record, settled, report, ripeAt } = judgeChecks(known.checks, head, checks, {
    now: at,
    settle: run.settings.settle,
  });
  const follow = { ...known, checks: record, ...(settled && { isOutsiders: undefined }) };
  if (!settled) return { follow, ripeAt };

  const { repository, subject, branch } = follow;
  const line = { repository, subject, branch, event: `checks.${settled}` };
  if (outsider) {
    store.log({ ...line, actor: outsider.login, fate: "refused", reason: `${outsider.login} has no write access` });
    if (follow.isOwnWork && report) tellOfOutsider(run, store, follow, outsider);
    return { follow: { ...follow, isOutsiders: true } };
  }
  const { route, data } = describe(run.repository, follow);
  const failed = checks.filter(({ state }) => state === "failed").map(({ name }) => name);
  const reason = failed.length > 0 ? "these failures were reported before" : `at ${head.slice(0, 10)}`;
  const delivery = store.log({ ...line, fate: "noted", reason });
  const announce = (): void =>
    context.emit({ kind: "forge.checked", ...route, data: { ...data, state: settled, head, failed } });
  if (!report) {
    announce();
    return { follow };
  }

  // A report that is still waiting gives way to this one, which has every failure.
  const cleared = { ...withdrawNews(store, follow, `coalesced into ${delivery}`, "checks"), checks: record };
  const id = `checks ${delivery}`;
  const failures = report.map((failure: Failure) => ({
    ...failure,
    logText: failure.logText && withoutKnownSecrets(context, failure.logText),
  }));
  const body = withoutSecrets(context, describeFailures(data.name, head, failures));
  context.table(messages).put(id, { repository, subject, body });
  const headline = `${plural(report.length, "check")} failed on ${data.name}`;
  const sent = sendNews(store, cleared, { id, about: "checks", headline, url: data.url, delivery });
  announce();
  return { follow: sent };
}

/** The agent was promised the news of its own branch, so the person hears that it is withheld. */
function tellOfOutsider(run: JobRun, store: ForgeStore, follow: Follow, { login }: Account): void {
  const { name, url } = describe(run.repository, follow).data;
  const cause = `${login} has a pull request of that commit, and is not known to have write access`;
  const text = `Checks failed on ${name}, and the agent was not told: ${cause}. If they may trigger, put them on allow.`;
  store.notify({ key: `outsider ${follow.id}`, text, url });
}
