import { defineListener } from "../../../core/feature.ts";
import { ForgeStore } from "../store.ts";
import { type Follow, follows, messages, type News } from "../tables.ts";

export const RULES = { checks: "forge_checks", review: "forge_wake" } as const;

/**
 * Sends news, whose text is stored, to the follow's conversation or, if that has ended, to the inbox. `asPrompt` emits
 * the event for news that a person wrote. Returns the follow as it is then stored.
 */
export function sendNews(store: ForgeStore, follow: Follow, news: News, asPrompt?: () => void): Follow {
  const { conversation } = follow;
  const sent = { ...follow, unheard: [...follow.unheard, news] };
  store.context.table(follows).put(follow.id, sent);
  if (!store.isLive(conversation)) return leaveInInbox(store, sent, news);

  const data = { news: news.id, about: news.about, url: news.url };
  if (asPrompt) asPrompt();
  else store.context.emit({ kind: "forge.relayed", origin: "outside", conversation, data });
  const isOn = store.context.isEnabled(RULES[news.about]);
  store.record([news.delivery], "queued", isOn ? `waiting for ${conversation}` : `${RULES[news.about]} is disabled`);
  return sent;
}

function leaveInInbox(store: ForgeStore, follow: Follow, news: News): Follow {
  const text = `${news.headline}, and the conversation that followed it has ended.`;
  store.notify({ key: news.id, text, url: news.url, news: news.id });
  store.record([news.delivery], "inbox", "its conversation has ended");
  return follow;
}

/** Takes back what has not been heard yet: all of it, or that about one thing. The caller stores what it returns. */
export function withdrawNews(store: ForgeStore, follow: Follow, reason: string, about?: News["about"]): Follow {
  const gone = follow.unheard.filter((news) => (about ?? news.about) === news.about);
  for (const news of gone) {
    for (const rule of [RULES[news.about], "forge_notice"]) store.context.withdraw(rule, { key: news.id });
    store.context.table(messages).delete(news.id);
    store.record([news.delivery], "ignored", reason);
  }
  // Failures that nobody has heard of are news again, if they last.
  const checks = gone.some((news) => news.about === "checks") ? { ...follow.checks, reported: [] } : follow.checks;
  return { ...follow, checks, unheard: follow.unheard.filter((news) => !gone.includes(news)) };
}

export const onNewsDelivered = defineListener("nudge.delivered", (context, { conversation, data: { rule, key } }) => {
  if (rule !== RULES.checks && rule !== RULES.review) return;
  for (const follow of context.table(follows).list()) {
    const news = follow.unheard.find(({ id }) => id === key);
    if (!news) continue;
    context.table(follows).put(follow.id, { ...follow, unheard: follow.unheard.filter((each) => each !== news) });
    new ForgeStore(context).record([news.delivery], "woke", `passed to ${conversation}`);
  }
});

/** The engine has put what was waiting into the inbox. Our entry replaces its own, to offer the way on. */
export const onConversationEnded = defineListener("conversation.ended", (context, { conversation }) => {
  for (const follow of context.table(follows).list()) {
    for (const news of follow.conversation === conversation ? follow.unheard : []) {
      context.withdraw(RULES[news.about], { key: news.id });
      leaveInInbox(new ForgeStore(context), follow, news);
    }
  }
});
