import type { TracedBox } from "../../../checklist/diff.ts";
import { checklistBlocks } from "../../../checklist/parse.ts";
import type { JobRun } from "../jobs/run.ts";
import type { Edited, Trigger } from "../model.ts";
import { isUnexplained, keyOfBox, settleBoxes } from "../pure/boxes.ts";
import { subjectKey } from "../repositories.ts";
import type { ForgeStore } from "../store.ts";
import { boxRecords, type DecideJob, jobs, type SettleJob, windows } from "../tables.ts";
import { queueTurn } from "../wake/turn.ts";

/** Each toggle starts the wait afresh, up to this many times its length in all. */
const LONGEST_WINDOW = 8;

/** Moves the delivery of an authorised toggle into its text's window, opening one if need be. */
export function addToWindow(
  { settings }: JobRun,
  store: ForgeStore,
  job: DecideJob,
  act: Edited,
  trace: TracedBox[],
  mention: Trigger | undefined,
): void {
  const { now } = store.context;
  const id = `settle ${subjectKey(job)} ${act.text.id}`;
  const open = store.context.table(jobs).get(id) as SettleJob | undefined;
  const openedAt = open?.due === undefined ? now : open.openedAt;
  const at = act.text.updatedAt;
  const toggled = trace.filter(({ change }) => change).map(({ box }) => [keyOfBox(box), box.label]);
  for (const earlier of open?.deliveries ?? []) store.context.table(windows, id).put(earlier, earlier);
  store.finish(job, "settling", "waiting for more toggles");
  store.queue({
    kind: "settle",
    id,
    repository: job.repository,
    subject: job.subject,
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
export async function settle(run: JobRun, job: SettleJob): Promise<void> {
  const text = (await run.api.conversation(job.subject)).find(({ id }) => id === job.textId);
  await run.transact((store) => {
    const records = store.context.table(boxRecords, subjectKey(job));
    const record = records.get(job.textId);
    if (!text || !record) {
      records.delete(job.textId);
      return store.finish(closed(store, job), "ignored", "the text was deleted");
    }
    if (!job.extended && isUnexplained(record, text.body)) {
      return store.queue({ ...job, extended: true, due: store.context.now + run.settings.settle });
    }

    const net = settleBoxes(record, text.body);
    records.put(job.textId, record);
    const whole = closed(store, job);
    if (net.length === 0) {
      return job.mention ? queueTurn(store, whole, job.mention) : store.finish(whole, "ignored", "no net change");
    }
    const flips = net.flatMap(({ key, checked, undone, untraced }) => {
      const label = job.labels[key];
      return untraced || label === undefined ? [] : { label, checked, undone };
    });
    queueTurn(store, whole, {
      reason: "checkbox-change",
      actors: [...new Set(net.flatMap(({ by }) => by))],
      text: { ...text, body: job.after.body },
      flips,
      before: flips.length < net.length ? job.before.lists : undefined,
    });
  });
}

/** Empties the window, and returns the job with every delivery that was in it. */
function closed({ context }: ForgeStore, job: SettleJob): SettleJob {
  const window = context.table(windows, job.id);
  const earlier = window.list();
  for (const id of earlier) window.delete(id);
  return { ...job, deliveries: [...earlier, ...job.deliveries] };
}
