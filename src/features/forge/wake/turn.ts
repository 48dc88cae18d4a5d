import { formatDuration } from "../../../core/duration.ts";
import { messageOf } from "../../../core/errors.ts";
import { budgetSettings } from "../../../core/settings.ts";
import { sendNews } from "../follow/news.ts";
import { type JobRun, NeedsPerson } from "../jobs/run.ts";
import { isByBots, type Trigger } from "../model.ts";
import { subjectKey, subjectName } from "../repositories.ts";
import type { ForgeStore } from "../store.ts";
import { type Job, jobs, messages, type TurnJob } from "../tables.ts";
import { runAgent } from "./agent.ts";
import { gather } from "./briefing.ts";
import { post, postJob } from "./post.ts";
import { type Audience, buildPrompt } from "./prompt.ts";

const MOST_RUNS = 3;

/** Replaces a job with a turn. Its last delivery carries the turn, and the others are coalesced into that one. */
export function queueTurn(store: ForgeStore, from: Job, trigger: Trigger): void {
  const { repository, subject } = from;
  const last = from.deliveries.slice(-1);
  store.finish(from, "coalesced", `coalesced into ${last}`);
  store.record(last, "queued", trigger.reason);
  store.queue({
    kind: "turn",
    id: `turn ${last}`,
    repository,
    subject,
    deliveries: last,
    due: store.context.now,
    trigger,
  });
}

/** Wakes the conversation that follows the subject, or else starts an agent and posts its answer. */
export async function takeTurn(run: JobRun, queued: TurnJob): Promise<void> {
  const job = queued.admitted ? queued : await run.transact((store) => admit(run, store, queued));
  if (!job) return;
  const { trigger } = job;
  // A conversation has a workspace and tools, which are not for someone whom only a widened setting lets in.
  const follower = trigger.outsider ? undefined : await run.transact((store) => store.follower(job));
  // Only a mention asks for an answer from whoever is there. Any other review waits in the inbox for a conversation.
  if (follower || (trigger.reason === "review" && !trigger.mentions)) return passToFollower(run, job);

  // No gate sees a started agent, so the switch that would hold a wake is read here.
  if (!(await run.transact(({ context }) => context.isEnabled("forge_wake")))) {
    return run.transact((store) => store.park(job, "forge_wake is disabled"));
  }
  const { acp, command } = run.settings;
  if (acp.length + command.length === 0) {
    throw new NeedsPerson("there is no agent to start. Set acp or command under [forge] in config.toml, then retry.");
  }
  if (!job.startsAgent) return run.transact((store) => store.queue({ ...job, startsAgent: true }));
  const reply = await answer(run, job);
  if (reply === undefined) return;
  if (reply === "") return run.transact((store) => store.finish(job, "answered", "the agent had nothing to say"));

  const posting = await run.transact(({ context }) => {
    const next = postJob(context, job, reply);
    context.table(jobs).put(job.id, next);
    return next;
  });
  await post(run, posting);
}

/** Counts the wake, or parks the job if the subject has had its share. */
function admit({ settings, repository }: JobRun, store: ForgeStore, job: TurnJob): TurnJob | undefined {
  const { now } = store.context;
  const { wakes: earlier = [], limited, botTurns: before = 0 } = store.subject(job);
  const wakes = earlier.filter((at) => now - at < settings.wake_window);
  // A started agent has no budget, and bots that answer it slowly would never meet the limit of one window.
  const botTurns = isByBots(job.trigger) ? before + Number(!store.follower(job)) : 0;
  const mostBotTurns = store.context.settings(budgetSettings).wakes;
  const isBotLoop = botTurns > before && botTurns > mostBotTurns;
  if (wakes.length < settings.wake_limit && !isBotLoop) {
    const admitted = { ...job, admitted: true };
    // An exchange that hovers at the limit is reported once, not each time that an old wake drops out of the count.
    store.updateSubject(job, { wakes: [...wakes, now], botTurns, limited: limited && wakes.length > 0 });
    store.context.table(jobs).put(job.id, admitted);
    return admitted;
  }
  const reason = isBotLoop
    ? `bots have had its budget of ${mostBotTurns} wakes, and no person has spoken since`
    : `its limit of ${settings.wake_limit} wakes in ${formatDuration(settings.wake_window)} is reached`;
  store.park(job, reason);
  store.updateSubject(job, { limited: true });
  if (!limited) {
    const text = `The agent is not woken for ${subjectName(repository, job.subject)}: ${reason}. Is another bot answering it?`;
    store.notify({ key: `limit ${subjectKey(job)}`, text, url: job.trigger.text.url, retry: job.deliveries[0] });
  }
  return undefined;
}

async function passToFollower(run: JobRun, job: TurnJob): Promise<void> {
  const body = await promptFor(run, job, "follower");
  if (body === undefined) return;
  const { id, repository, subject, trigger, deliveries } = job;
  await run.transact((store) => {
    const [conversation, follow] = [store.follower(job), store.followOf(job)];
    store.context.table(messages).put(id, { repository, subject, body });
    if (trigger.reason === "review" && follow) {
      const headline = `${trigger.actors[0]} reviewed ${subjectName(run.repository, subject)}`;
      const news = { id, about: "review", headline, url: trigger.text.url, delivery: deliveries[0] ?? "" } as const;
      store.context.table(jobs).delete(id);
      // A bot's review is nobody's prompt, so its wake is paid from the budget.
      sendNews(store, follow, news, isByBots(trigger) ? undefined : () => announce(store, job, conversation));
    } else if (conversation) {
      if (isByBots(trigger)) relay(store, job, conversation);
      else announce(store, job, conversation);
      store.finish(job, "woke", `passed to ${conversation}`);
    } else if (trigger.reason === "review" && !trigger.mentions)
      store.finish(job, "ignored", "it is no longer followed");
    else store.queue(job);
  });
}

/** Undefined if the turn was called off. */
async function answer(run: JobRun, job: TurnJob): Promise<string | undefined> {
  // Runs are counted before they start, so that an agent which brings the daemon down is not run for ever.
  const runs = (job.runs ?? 0) + 1;
  if (runs > MOST_RUNS) throw new NeedsPerson(`its turn was cut short ${MOST_RUNS} times.`);
  const prompt = await promptFor(run, job, "started");
  if (prompt === undefined) return undefined;
  await run.transact((store) => {
    store.context.table(jobs).put(job.id, { ...job, runs });
    store.record(job.deliveries, "running", job.trigger.reason);
    if (runs === 1) announce(store, job);
  });
  try {
    return await runAgent(run, prompt);
  } catch (error) {
    throw runs < MOST_RUNS ? error : new NeedsPerson(messageOf(error));
  }
}

async function promptFor(run: JobRun, job: TurnJob, audience: Audience): Promise<string | undefined> {
  const briefing = await gather(run, job, audience);
  if (briefing) return buildPrompt(briefing, audience);
  await run.transact((store) => store.finish(job, "ignored", "the text was deleted"));
  return undefined;
}

/** A bot's act is nobody's prompt: it refills no budget, and lifts no Esc. Users' rules hear of it all the same. */
function relay(store: ForgeStore, job: TurnJob, conversation: string): void {
  const data = { news: job.id, about: "trigger", url: job.trigger.text.url } as const;
  store.context.emit({ kind: "forge.relayed", origin: "outside", subject: subjectKey(job), conversation, data });
  announce(store, job);
}

function announce({ context }: ForgeStore, job: TurnJob, conversation?: string): void {
  const { reason, actors, text } = job.trigger;
  context.emit({
    kind: "forge.triggered",
    origin: "outside",
    subject: subjectKey(job),
    conversation,
    data: { reason, actors, url: text.url, turn: job.id },
  });
}
