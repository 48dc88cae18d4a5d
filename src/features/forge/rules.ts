import { DAY } from "../../core/duration.ts";
import { Refusal } from "../../core/errors.ts";
import type { Action, MessageFinding } from "../../core/finding.ts";
import { defineRule } from "../../core/rule.ts";
import { handOver } from "./follow/hand-over.ts";
import { retryDelivery } from "./history.ts";
import { findRepository, loadRepositories, subjectName } from "./repositories.ts";
import { ForgeStore } from "./store.ts";
import { messages } from "./tables.ts";
import { postJob } from "./wake/post.ts";

export const wakeRule = defineRule({
  name: "forge_wake",
  label: "forge",
  description: "Wakes the conversation that follows an issue or pull request, on a tick, a mention or a review there.",
  on: ["forge.triggered", "forge.relayed"],
  to: "agent",
  moment: "wake",
  on_interrupt: "deliver",
  keep: true,
  check({ event, table }) {
    if (event.kind === "forge.relayed" ? event.data.about === "checks" : !event.conversation) return undefined;
    const key = event.kind === "forge.relayed" ? event.data.news : event.data.turn;
    const inboxText = `A conversation ended before it heard of a tick, mention or review at ${event.data.url}`;
    return wakeWith(key, table(messages).get(key)?.body, inboxText);
  },
});

export const checksRule = defineRule({
  name: "forge_checks",
  label: "forge",
  description: "Wakes the conversation that follows a branch or pull request when its checks fail.",
  on: "forge.relayed",
  to: "agent",
  moment: "wake",
  on_interrupt: "deliver",
  keep: true,
  check: ({ event: { data }, table }) =>
    data.about === "checks" &&
    wakeWith(data.news, table(messages).get(data.news)?.body, "A conversation ended before it heard of failed checks."),
});

/** All but the first line is an excerpt, since it holds other people's words. */
function wakeWith(key: string, prompt: string | undefined, inboxText: string): MessageFinding | undefined {
  if (!prompt) return undefined;
  const text = prompt.slice(0, prompt.indexOf("\n"));
  return { key, text, excerpt: prompt.slice(text.length + 1), inboxText };
}

export const followRule = defineRule({
  name: "forge_follow",
  label: "forge",
  description: "Has a conversation follow the branches that it pushes and the pull requests that it opens.",
  on: "forge.followed",
  to: "agent",
  moment: "next-prompt",
  on_interrupt: "deliver",
  check: ({ event: { data } }) => ({
    key: data.name,
    text: `You now follow ${data.name}. You will be told of failed checks and of reviews.`,
    midTurn: true,
  }),
});

const ENDS = { "forge.merged": "was merged", "forge.closed": "was closed without a merge" };

export const pullRule = defineRule({
  name: "forge_pull",
  label: "Forge",
  description: "Tells you when a followed pull request is approved, merged or closed, or has a conflict.",
  on: ["forge.reviewed", "forge.merged", "forge.closed", "forge.conflicted"],
  scope: "subject",
  keep: true,
  check({ event, now }) {
    const { name, url } = event.data;
    const actions = opening(url);
    if (event.kind === "forge.conflicted")
      return { key: "conflict", text: `${name} conflicts with its base.`, actions };
    const news = { key: "state", actions, expires: now + DAY };
    if (event.kind !== "forge.reviewed") return { ...news, text: `${name} ${ENDS[event.kind]}.` };
    return event.data.verdict === "approved" && { ...news, text: `${event.data.actor} approved ${name}.` };
  },
});

function opening(url: string | undefined): Action[] {
  return url && /^https?:/.test(url) ? [{ id: "open", label: "Open it", url, harmless: true }] : [];
}

export const replyRule = defineRule({
  name: "forge_reply",
  label: "Forge",
  description: "Asks before anything from one of your conversations is posted on a forge.",
  on: "forge.drafted",
  scope: "subject",
  keep: true,
  check({ event, table }) {
    const { draft } = event.data;
    const message = table(messages).get(draft);
    return (
      message && {
        key: draft,
        text: `Post this on ${event.subject}?`,
        excerpt: message.body,
        actions: [{ id: "post", label: "Post it", handler: "post", args: draft }],
      }
    );
  },
  handlers: {
    post(context, { args }) {
      const id = String(args);
      const { repository, subject, body = "" } = context.table(messages).get(id) ?? {};
      if (!repository || !subject) throw new Refusal("This comment has been posted or forgotten.");
      const name = subjectName(findRepository(loadRepositories(context.stateFolder), repository), subject);
      const store = new ForgeStore(context);
      const delivery = store.log({ repository, subject, event: "approval", fate: "queued", reason: "to be posted" });
      store.queue(postJob(context, { repository, subject, id, deliveries: [delivery], due: context.now }, body));
      context.table(messages).delete(id);
      return { done: `Posting it on ${name}.` };
    },
  },
});

export const noticeRule = defineRule({
  name: "forge_notice",
  label: "Forge",
  description: "Tells you when something on a forge could not wake the agent, and why.",
  on: "forge.noticed",
  scope: "user",
  keep: true,
  check({ event: { data } }) {
    const actions = opening(data.url);
    if (data.news) actions.push({ id: "hand", label: "Hand it to a live agent", handler: "hand", args: data.news });
    if (data.retry) actions.push({ id: "retry", label: "Retry", handler: "retry", args: data.retry });
    return { key: data.key, text: data.text, actions };
  },
  handlers: {
    hand: (context, { args }) => ({ done: handOver(new ForgeStore(context), String(args)) }),
    retry(context, { args }) {
      retryDelivery(context, String(args));
      return { done: `Retrying delivery ${args}.` };
    },
  },
});
