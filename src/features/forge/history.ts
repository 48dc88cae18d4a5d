import * as z from "zod";
import type { Context } from "../../core/context.ts";
import { Refusal } from "../../core/errors.ts";
import { defineCommand } from "../../core/feature.ts";
import { presentNames, subjectKey } from "./repositories.ts";
import { ForgeStore } from "./store.ts";
import { type Delivery, deliveries, jobs } from "./tables.ts";

/** A line of the log as people see it: under the repository's present name, and with the subject's number. */
export type LogLine = Delivery & { number?: number };

export const log = defineCommand({
  openToAgents: "to read",
  input: z.object({ limit: z.int().min(1).default(50), failed: z.boolean().default(false) }),
  run(context, { limit, failed }): LogLine[] {
    const all = context.table(deliveries).list();
    return linesOf(
      context,
      all.filter(({ fate }) => !failed || fate === "failed" || fate === "retrying").slice(-limit),
    );
  },
});

const PANEL_LINES = 10;

export function latestDeliveries(context: Context): LogLine[] {
  return linesOf(context, context.table(deliveries).list().slice(-PANEL_LINES));
}

function linesOf({ stateFolder }: Context, shown: Delivery[]): LogLine[] {
  const names = shown.length > 0 ? presentNames(stateFolder) : undefined;
  return shown.map((delivery) => ({
    ...delivery,
    repository: names?.get(delivery.repository) ?? delivery.repository,
    number: Number(delivery.subject) || undefined,
  }));
}

export const retry = defineCommand({
  input: z.object({ id: z.string() }),
  run: (context, { id }): { id: string } => {
    retryDelivery(context, id);
    return { id };
  },
});

/** Takes up a failed delivery where it stopped, so an answer that is already written is not asked for again. */
export function retryDelivery(context: Context, id: string): void {
  const delivery = context.table(deliveries).get(id);
  if (!delivery) throw new Refusal(`There is no delivery ${id}. See: tactful forge log`);
  if (delivery.fate !== "failed" && delivery.fate !== "retrying") {
    throw new Refusal(`Delivery ${id} has not failed. Its fate is "${delivery.fate}".`);
  }
  const job = context
    .table(jobs)
    .list()
    .find((each) => each.deliveries.includes(id));
  if (!job) throw new Refusal(`The text of delivery ${id} has been forgotten, so it cannot be repeated.`);

  const store = new ForgeStore(context);
  const fresh = { ...job, due: context.now };
  // The person's order outranks the wake limit.
  store.queue(fresh.kind === "turn" ? { ...fresh, admitted: true, runs: 0 } : fresh);
  store.record(job.deliveries, "queued", "retried by hand");
  for (const kind of ["failed", "limit"]) context.withdraw("forge_notice", { key: `${kind} ${subjectKey(job)}` });
}
