import * as z from "zod";
import { type Account, sameName } from "../model.ts";
import { account } from "./shapes.ts";

// GitHub files a check under its commit, whoever started it, and keeps it there when its workflow runs anew.

export const workflowRun = z.object({
  workflow_id: z.number(),
  check_suite_id: z.number().optional(),
  event: z.string(),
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

/** Anyone can cause these, and their workflows may print what was written. */
const OPEN_TO_ALL = /^(issues|issue_comment|discussion(_comment)?|pull_request_review(_comment)?|fork|watch)$/;

/** Leaves out the runs that an outsider may have started on this commit, and those that a later run has replaced. */
export function runsThatCount<Run extends CheckRun>(runs: Run[], workflows: WorkflowRun[], forkOwner?: Account): Run[] {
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
  return own.filter((run) => !own.some((later) => replaces(later, run)));
}

function isAboutBranch({ event, repository, head_repository: source }: WorkflowRun, forkOwner?: Account): boolean {
  if (!source || OPEN_TO_ALL.test(event)) return false;
  return source.id === repository.id || (!!forkOwner && sameName(source.owner.login, forkOwner.login));
}
