import { formatDuration } from "../../../core/duration.ts";
import { messageOf } from "../../../core/errors.ts";
import type { Books } from "../books.ts";
import { type Desk, NeedsPerson } from "../desk.ts";
import type { Trigger } from "../model.ts";
import { subjectOf } from "../repositories.ts";
import { type Job, jobs, messages, type TurnJob } from "../tables.ts";
import { runAgent } from "./agent.ts";
import { gather } from "./briefing.ts";
import { post, postJob } from "./post.ts";
import { type Audience, buildPrompt } from "./prompt.ts";

const MOST_RUNS = 3;

/** Replaces a job with a turn. Its last delivery carries the turn, and the others are coalesced into that one. */
export function queueTurn(books: Books, from: Job, trigger: Trigger): void {
  const { repository, number } = from;
  const last = from.deliveries.slice(-1);
  books.finish(from, "coalesced", `coalesced into ${last}`);
  books.record(last, "queued", trigger.reason);
  books.queue({
    kind: "turn",
    id: `turn ${last}`,
    repository,
    number,
    deliveries: last,
    due: books.context.now,
    trigger,
  });
}

/** Wakes the conversation that follows the subject, or else starts an agent and posts its answer. */
export async function takeTurn(desk: Desk, queued: TurnJob): Promise<void> {
  const job = queued.admitted ? queued : await desk.transact((books) => admit(desk, books, queued));
  if (!job) return;
  // A conversation has a workspace and tools, which are not for someone whom only a widened setting lets in.
  const follower = job.trigger.outsider ? undefined : await desk.transact((books) => books.follower(job));
  if (follower) return handOver(desk, job, follower);

  // No gate sees a started agent, so the switch that would hold a wake is read here.
  if (!(await desk.transact(({ context }) => context.isEnabled("forge_wake")))) {
    return desk.transact((books) => books.park(job, "forge_wake is disabled"));
  }
  const { acp, command, parallel_turns } = desk.settings;
  if (acp.length + command.length === 0) {
    throw new NeedsPerson("there is no agent to start. Set acp or command under [forge] in config.toml, then retry.");
  }
  const reply = await desk.agents.run(parallel_turns, () => answer(desk, job));
  if (reply === undefined) return;
  if (reply === "") return desk.transact((books) => books.finish(job, "answered", "the agent had nothing to say"));

  const posting = await desk.transact(({ context }) => {
    const next = postJob(context, job, reply);
    context.table(jobs).put(job.id, next);
    return next;
  });
  await post(desk, posting);
}

/** Counts the wake, or parks the job if the subject has had its share. */
function admit({ settings }: Desk, books: Books, job: TurnJob): TurnJob | undefined {
  const { now } = books.context;
  const { wakes: earlier = [], limited } = books.subject(job);
  const wakes = earlier.filter((at) => now - at < settings.wake_window);
  if (wakes.length < settings.wake_limit) {
    const admitted = { ...job, admitted: true };
    // An exchange that hovers at the limit is reported once, not each time that an old wake drops out of the count.
    books.updateSubject(job, { wakes: [...wakes, now], limited: limited && wakes.length > 0 });
    books.context.table(jobs).put(job.id, admitted);
    return admitted;
  }
  const reason = `its limit of ${settings.wake_limit} wakes in ${formatDuration(settings.wake_window)} is reached`;
  books.park(job, reason);
  books.updateSubject(job, { limited: true });
  if (!limited) {
    const text = `The agent is not woken for ${subjectOf(job)}: ${reason}. Is another bot answering it?`;
    books.notify({ key: `limit ${subjectOf(job)}`, text, url: job.trigger.text.url, retry: job.deliveries[0] });
  }
  return undefined;
}

async function handOver(desk: Desk, job: TurnJob, conversation: string): Promise<void> {
  const body = await promptFor(desk, job, "follower");
  if (body === undefined) return;
  await desk.transact((books) => {
    books.context.table(messages).put(job.id, { repository: job.repository, number: job.number, body });
    announce(books, job, conversation);
    books.finish(job, "woke", `passed to ${conversation}`);
  });
}

/** Undefined if the turn was called off. */
async function answer(desk: Desk, job: TurnJob): Promise<string | undefined> {
  // Runs are counted before they start, so that an agent which brings the daemon down is not run for ever.
  const runs = (job.runs ?? 0) + 1;
  if (runs > MOST_RUNS) throw new NeedsPerson(`its turn was cut short ${MOST_RUNS} times.`);
  const prompt = await promptFor(desk, job, "started");
  if (prompt === undefined) return undefined;
  await desk.transact((books) => {
    books.context.table(jobs).put(job.id, { ...job, runs });
    books.record(job.deliveries, "running", job.trigger.reason);
    if (runs === 1) announce(books, job);
  });
  try {
    return await runAgent(desk, prompt);
  } catch (error) {
    throw runs < MOST_RUNS ? error : new NeedsPerson(messageOf(error));
  }
}

async function promptFor(desk: Desk, job: TurnJob, audience: Audience): Promise<string | undefined> {
  const briefing = await gather(desk, job, audience);
  if (briefing) return buildPrompt(briefing, audience);
  await desk.transact((books) => books.finish(job, "ignored", "the text was deleted"));
  return undefined;
}

function announce({ context }: Books, job: TurnJob, conversation?: string): void {
  const { reason, actors, text } = job.trigger;
  context.emit({
    kind: "forge.triggered",
    origin: "outside",
    subject: subjectOf(job),
    conversation,
    data: { reason, actors, url: text.url, turn: job.id },
  });
}
