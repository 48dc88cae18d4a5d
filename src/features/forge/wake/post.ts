import { randomUUID } from "node:crypto";
import type { Context } from "../../../core/context.ts";
import { clip } from "../../../core/text.ts";
import type { JobRun } from "../jobs/run.ts";
import { sameName } from "../model.ts";
import { stamp, withoutStamps } from "../pure/authorship.ts";
import { updateRepository } from "../repositories.ts";
import { withoutSecrets } from "../secrets.ts";
import { type Job, jobs, type PostJob } from "../tables.ts";

/** GitHub refuses more than 65,536 characters. */
export const LONGEST_COMMENT = 60_000;

type Source = Pick<Job, "id" | "repository" | "subject" | "deliveries" | "due">;

export function postJob(context: Context, from: Source, text: string): PostJob {
  const { id, repository, subject, deliveries, due } = from;
  const safe = withoutSecrets(context, withoutStamps(text));
  const mark = stamp(randomUUID());
  const body = `${clip(safe, LONGEST_COMMENT)}\n\n${mark}`;
  return { kind: "post", id, repository, subject, deliveries, due, body, stamp: mark };
}

/** Posts once: after a request whose outcome is unknown, it first looks for the comment's stamp on the forge. */
export async function post(run: JobRun, job: PostJob): Promise<void> {
  const earlier = job.sent ? await run.api.conversation(job.subject) : [];
  let comment = earlier.find(
    ({ author, body }) => sameName(author.login, run.repository.account) && body.includes(job.stamp),
  );
  if (!comment) {
    await run.transact(({ context }) => context.table(jobs).put(job.id, { ...job, sent: true }));
    comment = await run.api.post(job.subject, job.body);
  }
  const { author } = comment;
  await run.transact((store) => {
    // A token that cannot read its user shows it here, in time to know the comment for the agent's when it comes back.
    if (!sameName(author.login, run.repository.account))
      updateRepository(store.context.stateFolder, job.repository, { account: author.login });
    store.noteAgentsText(job, { ...comment, body: job.body, updatedAt: comment.createdAt });
    store.finish(job, "answered", comment.url);
  });
}
