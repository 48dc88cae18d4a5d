import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { emitNumbered, thousandRules, withEngine } from "./engine.ts";
import type { Figure } from "./figure.ts";

const EVENTS = 1_000_000;
const WINDOW = 100_000;
const CLIENTS = 20;
const MB = 1024 * 1024;

/** A million events from 20 clients, sampled after each 100,000. */
export default function measure(): Promise<Figure[]> {
  return withEngine({ rules: thousandRules }, async (engine, folder) => {
    const samples: { cost: number; memory: number; disk: number }[] = [];
    for (let sent = 0; sent < EVENTS; ) {
      const start = performance.now();
      for (const end = sent + WINDOW; sent < end; )
        await Promise.all(Array.from({ length: CLIENTS }, () => emitNumbered(engine, sent++)));
      samples.push({
        cost: ((performance.now() - start) * 1000) / WINDOW,
        memory: process.memoryUsage.rss() / MB,
        disk: readdirSync(folder).reduce((total, file) => total + statSync(join(folder, file)).size, 0) / MB,
      });
    }
    const compare = (
      name: string,
      unit: string,
      field: "cost" | "memory" | "disk",
      from: number,
      atMost: number,
    ): Figure => ({
      name: `${name} at a million events`,
      unit,
      value: samples.at(-1)?.[field] ?? Number.NaN,
      baseline: { name: `at ${from.toLocaleString("en")}`, value: samples[from / WINDOW - 1]?.[field] ?? Number.NaN },
      target: { atMost },
    });
    return [
      compare("Cost of an event", "µs", "cost", WINDOW, 1.5),
      compare("Memory", "MB", "memory", WINDOW, 1.2),
      // The rules' histories are not full until each of them has fired more than 100 times.
      compare("Database", "MB", "disk", 2 * WINDOW, 1.05),
    ];
  });
}
