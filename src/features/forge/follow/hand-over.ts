import { nameOf } from "../../../core/conversation.ts";
import { Refusal } from "../../../core/errors.ts";
import type { ForgeStore } from "../store.ts";
import { follows, messages } from "../tables.ts";
import { assign } from "./follows.ts";
import { RULES, sendNews } from "./news.ts";

/** Gives a follow and its news to the conversation that was last active in its project. Returns what the person is told. */
export function handOver(store: ForgeStore, newsId: string): string {
  const { context } = store;
  const follow = context
    .table(follows)
    .list()
    .find(({ unheard }) => unheard.some(({ id }) => id === newsId));
  if (!follow || !context.table(messages).get(newsId))
    throw new Refusal("This news is out of date, or has been forgotten.");
  const live = context.conversations().find(({ project }) => project === follow.project);
  if (!live)
    throw new Refusal(`No conversation is live in ${follow.project ?? "its folder"}. Start one, and try again.`);

  let handed = assign(store, { ...follow, unheard: [] }, live.id);
  for (const news of follow.unheard) {
    if (news.id !== newsId) context.withdraw("forge_notice", { key: news.id });
    handed = sendNews(store, handed, news);
  }
  const hold = follow.unheard.map(({ about }) => context.service("holds")?.on(RULES[about])).find(Boolean);
  return `Handed to ${nameOf(live)}.${hold ? ` ${hold}` : ""}`;
}
