import { digest } from "../../../core/digest.ts";
import { MINUTE } from "../../../core/duration.ts";
import { messageOf } from "../../../core/errors.ts";
import { ForgeError } from "../api/http.ts";
import { isNews } from "../decide/polled.ts";
import type { Desk } from "../desk.ts";
import { queueAct } from "../intake.ts";
import type { Polled, Text } from "../model.ts";
import { keyOf, urlOf } from "../repositories.ts";
import { withoutSecrets } from "../secrets.ts";
import { polls } from "../tables.ts";

// A poll makes several requests, and a text can change between two of them.
const OVERLAP = 2 * MINUTE;

/** Looks once for what has changed since the last look. A failure is recorded for `doctor`, and loses nothing. */
export async function poll(desk: Desk): Promise<void> {
  const { repository, settings } = desk;
  const key = keyOf(repository);
  const state = (await desk.transact(({ context }) => context.table(polls).get(key))) ?? {
    cursor: repository.addedAt,
    seen: [],
  };

  let texts: Text[];
  try {
    texts = await desk.forge.changedSince(state.cursor - OVERLAP);
  } catch (error) {
    if (desk.signal.aborted) return;
    return desk.transact((books) => {
      const message = withoutSecrets(books.context, messageOf(error));
      books.context.table(polls).put(key, { ...state, error: message });
      // Being offline is ordinary, but a revoked token stays revoked.
      if (error instanceof ForgeError && error.status === 401 && state.error !== message) {
        const url = urlOf(repository);
        books.notify({
          key: `token ${key}`,
          text: `${url} refuses its token. With a new one, run: tactful forge add ${url}`,
        });
      }
    });
  }

  const versionOf = ({ number, id, updatedAt, body }: Text): string => digest([number, id, updatedAt, body]);
  const seen = new Set(state.seen);
  const cursor = texts.reduce((newest, { updatedAt }) => Math.max(newest, updatedAt), state.cursor);
  await desk.transact((books) => {
    for (const text of texts.filter((each) => !seen.has(versionOf(each)))) {
      const act: Polled = { type: "polled", text, isNew: text.createdAt >= state.cursor };
      if (!isNews(desk, books, { repository: key, number: text.number }, act)) continue;
      // The delivery, which names the editor, may be on its way.
      queueAct(books, key, "poll", act, repository.webhook ? settings.settle : 0);
    }
    if (state.error) books.context.withdraw("forge_notice", { key: `token ${key}` });
    const recent = texts.filter(({ updatedAt }) => updatedAt >= cursor - OVERLAP);
    books.context.table(polls).put(key, { cursor, seen: recent.map(versionOf) });
  });
}
