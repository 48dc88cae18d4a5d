import { randomUUID } from "node:crypto";
import type { Context } from "../../../core/context.ts";
import { clip } from "../../../core/text.ts";
import { noteAgentsText, stamp, withoutStamps } from "../decide/authorship.ts";
import type { Desk } from "../desk.ts";
import { sameName } from "../model.ts";
import { withoutSecrets } from "../secrets.ts";
import { type Job, jobs, type PostJob } from "../tables.ts";

/** GitHub refuses more than 65,536 characters. */
export const LONGEST_COMMENT = 60_000;

type Source = Pick<Job, "id" | "repository" | "number" | "deliveries" | "due">;

export function postJob(context: Context, from: Source, text: string): PostJob {
  const { id, repository, number, deliveries, due } = from;
  const safe = withoutSecrets(context, withoutStamps(text));
  const mark = stamp(randomUUID());
  const body = `${clip(safe, LONGEST_COMMENT)}\n\n${mark}`;
  return { kind: "post", id, repository, number, deliveries, due, body, stamp: mark };
}

/** Posts once: after a request whose outcome is unknown, it first looks for the comment's stamp on the forge. */
export async function post(desk: Desk, job: PostJob): Promise<void> {
  const earlier = job.sent ? await desk.forge.conversation(job.number) : [];
  let comment = earlier.find(
    ({ author, body }) => sameName(author.login, desk.repository.account) && body.includes(job.stamp),
  );
  if (!comment) {
    await desk.transact(({ context }) => context.table(jobs).put(job.id, { ...job, sent: true }));
    comment = await desk.forge.post(job.number, job.body);
  }
  await desk.transact((books) => {
    noteAgentsText(books, job, { ...comment, body: job.body, updatedAt: comment.createdAt });
    books.finish(job, "answered", comment.url);
  });
}
