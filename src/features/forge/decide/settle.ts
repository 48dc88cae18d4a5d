import type { TracedBox } from "../../../checklist/diff.ts";
import { checklistBlocks } from "../../../checklist/parse.ts";
import type { Books } from "../books.ts";
import type { Desk } from "../desk.ts";
import type { Edited, Trigger } from "../model.ts";
import { subjectOf } from "../repositories.ts";
import { boxRecords, type DecideJob, jobs, type SettleJob, windows } from "../tables.ts";
import { queueTurn } from "../wake/turn.ts";
import { isUnexplained, keyOfBox, settleBoxes } from "./boxes.ts";

/** Each toggle starts the wait afresh, up to this many times its length in all. */
const LONGEST_WINDOW = 8;

/** Moves the delivery of an authorised toggle into its text's window, opening one if need be. */
export function addToWindow(
  { settings }: Desk,
  books: Books,
  job: DecideJob,
  act: Edited,
  trace: TracedBox[],
  mention: Trigger | undefined,
): void {
  const { now } = books.context;
  const id = `settle ${subjectOf(job)} ${act.text.id}`;
  const open = books.context.table(jobs).get(id) as SettleJob | undefined;
  const openedAt = open?.due === undefined ? now : open.openedAt;
  const at = act.text.updatedAt;
  const toggled = trace.filter(({ change }) => change).map(({ box }) => [keyOfBox(box), box.label]);
  for (const earlier of open?.deliveries ?? []) books.context.table(windows, id).put(earlier, earlier);
  books.finish(job, "settling", "waiting for more toggles");
  books.queue({
    kind: "settle",
    id,
    repository: job.repository,
    number: job.number,
    deliveries: job.deliveries,
    due: Math.min(now + settings.settle, openedAt + LONGEST_WINDOW * settings.settle),
    textId: act.text.id,
    openedAt,
    before: open && open.before.at <= at ? open.before : { at, lists: checklistBlocks(act.before).join("\n\n") },
    after: open && open.after.at > at ? open.after : { at, body: act.text.body },
    labels: { ...open?.labels, ...Object.fromEntries(toggled) },
    mention: mention ?? open?.mention,
  });
}

/** Closes a window: reads the text again, and makes one turn of the net change. */
export async function settle(desk: Desk, job: SettleJob): Promise<void> {
  const text = (await desk.forge.conversation(job.number)).find(({ id }) => id === job.textId);
  await desk.transact((books) => {
    const records = books.context.table(boxRecords, subjectOf(job));
    const record = records.get(job.textId);
    if (!text || !record) {
      records.delete(job.textId);
      return books.finish(closed(books, job), "ignored", "the text was deleted");
    }
    if (!job.extended && isUnexplained(record, text.body)) {
      return books.queue({ ...job, extended: true, due: books.context.now + desk.settings.settle });
    }

    const net = settleBoxes(record, text.body);
    records.put(job.textId, record);
    const whole = closed(books, job);
    if (net.length === 0) {
      return job.mention ? queueTurn(books, whole, job.mention) : books.finish(whole, "ignored", "no net change");
    }
    const flips = net.flatMap(({ key, checked, undone, untraced }) => {
      const label = job.labels[key];
      return untraced || label === undefined ? [] : { label, checked, undone };
    });
    queueTurn(books, whole, {
      reason: "checkbox-change",
      actors: [...new Set(net.flatMap(({ by }) => by))],
      text: { ...text, body: job.after.body },
      flips,
      before: flips.length < net.length ? job.before.lists : undefined,
    });
  });
}

/** Empties the window, and returns the job with every delivery that was in it. */
function closed({ context }: Books, job: SettleJob): SettleJob {
  const window = context.table(windows, job.id);
  const earlier = window.list();
  for (const id of earlier) window.delete(id);
  return { ...job, deliveries: [...earlier, ...job.deliveries] };
}
