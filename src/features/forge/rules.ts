import { Refusal } from "../../core/errors.ts";
import type { Action } from "../../core/finding.ts";
import { defineRule } from "../../core/rule.ts";
import { Books } from "./books.ts";
import { retryDelivery } from "./history.ts";
import { findRepository, keyOf, loadRepositories, subjectOf } from "./repositories.ts";
import { messages } from "./tables.ts";
import { postJob } from "./wake/post.ts";

export const wakeRule = defineRule({
  name: "forge_wake",
  label: "forge",
  description: "Wakes the conversation that follows an issue or pull request, on a tick or a mention there.",
  on: "forge.triggered",
  to: "agent",
  moment: "wake",
  on_interrupt: "deliver",
  keep: true,
  check({ event, table }) {
    const prompt = table(messages).get(event.data.turn)?.body;
    if (!prompt) return undefined;
    const headline = prompt.slice(0, prompt.indexOf("\n"));
    return {
      key: event.data.turn,
      text: headline,
      excerpt: prompt.slice(headline.length + 1),
      inboxText: `A conversation ended before it heard of a tick or mention at ${event.data.url}`,
    };
  },
});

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
        text: `Post this on ${subjectOf(message)}?`,
        excerpt: message.body,
        actions: [{ id: "post", label: "Post it", handler: "post", args: draft }],
      }
    );
  },
  handlers: {
    post(context, { args }) {
      const id = String(args);
      const message = context.table(messages).get(id);
      if (!message) throw new Refusal("This comment has been posted or forgotten.");
      const { number, body } = message;
      const repository = keyOf(findRepository(loadRepositories(context.stateFolder), message.repository));
      const books = new Books(context);
      const delivery = books.log({ repository, number, event: "approval", fate: "queued", reason: "to be posted" });
      books.queueFromOutside(postJob(context, { ...message, id, deliveries: [delivery], due: context.now }, body));
      context.table(messages).delete(id);
      return { done: `Posting it on ${subjectOf(message)}.` };
    },
  },
});

export const noticeRule = defineRule({
  name: "forge_notice",
  label: "Forge",
  description: "Tells you when a tick or a mention could not wake the agent, and why.",
  on: "forge.noticed",
  scope: "user",
  keep: true,
  check({ event: { data } }) {
    const actions: Action[] = [];
    if (data.url && /^https?:/.test(data.url))
      actions.push({ id: "open", label: "Open it", url: data.url, harmless: true });
    if (data.retry) actions.push({ id: "retry", label: "Retry", handler: "retry", args: data.retry });
    return { key: data.key, text: data.text, actions };
  },
  handlers: {
    retry(context, { args }) {
      retryDelivery(context, String(args));
      return { done: `Retrying delivery ${args}.` };
    },
  },
});
