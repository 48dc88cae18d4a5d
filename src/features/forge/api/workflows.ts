import * as z from "zod";
import { type Account, sameName } from "../model.ts";
import { account } from "./shapes.ts";

// GitHub files a check under its commit, whoever started it, and keeps it there when its workflow runs anew.

export const workflowRun = z.object({
  workflow_id: z.number(),
  check_suite_id: z.number().optional(),
  event: z.string(),
  actor: account.optional(),
  repository: z.object({ id: z.number() }),
  head_repository: z.object({ id: z.number(), owner: account }).nullish(),
});

type WorkflowRun = z.output<typeof workflowRun>;

interface CheckRun {
  id: number;
  name: string;
  conclusion?: string | null;
  check_suite?: { id: number } | null;
}

/**
 * These are about the commit that they are filed under. Any other, such as a comment or the end of another workflow, is
 * filed under the default branch's tip whoever caused it, and its log may print what they wrote.
 */
const ABOUT_ITS_COMMIT =
  /^(push|pull_request(_target)?|merge_group|create|release|deployment(_status)?|schedule|workflow_(dispatch|call)|dynamic)$/;

/** Leaves out the runs that an outsider may have started on this commit, and those that a later run has replaced. */
export function runsThatCount<Run extends CheckRun>(
  runs: Run[],
  workflows: WorkflowRun[],
  forkOwner?: Account,
): (Run & { startedBy?: Account })[] {
  const bySuite = new Map(workflows.map((workflow) => [workflow.check_suite_id, workflow]));
  const workflowOf = ({ check_suite }: Run): WorkflowRun | undefined => bySuite.get(check_suite?.id ?? 0);
  const own = runs.filter((run) => {
    const workflow = workflowOf(run);
    return !workflow || isAboutBranch(workflow, forkOwner);
  });
  const replaces = (later: Run, run: Run): boolean => {
    if (later.id <= run.id || later.name !== run.name || /skipped|cancelled/.test(later.conclusion ?? "")) return false;
    const [next, first] = [workflowOf(later), workflowOf(run)];
    // Jobs of different workflows often share a name.
    return !!next && !!first && next !== first && next.workflow_id === first.workflow_id && next.event === first.event;
  };
  const starterOf = (workflow?: WorkflowRun): Account | undefined =>
    workflow?.event.startsWith("pull_request") ? workflow.actor : undefined;
  return own
    .filter((run) => !own.some((later) => replaces(later, run)))
    .map((run) => ({ ...run, startedBy: starterOf(workflowOf(run)) }));
}

function isAboutBranch({ event, repository, head_repository: source }: WorkflowRun, forkOwner?: Account): boolean {
  if (!source || !ABOUT_ITS_COMMIT.test(event)) return false;
  return source.id === repository.id || (!!forkOwner && sameName(source.owner.login, forkOwner.login));
}
