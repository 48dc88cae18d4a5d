import type { VNode } from "preact";
import { type OutputOf, useCall } from "../daemon.ts";

export type Day = OutputOf<"stats.days">[number];
type Measure = keyof typeof MEASURES;

const DAYS = 28;
const MEASURES = { shown: "Shown", acted: "Acted on", dismissed: "Dismissed", tokens: "Tokens" };

function midnightOf(day: number): Date {
  const now = new Date();
  return new Date(now.getFullYear(), now.getMonth(), now.getDate() - (DAYS - 1) + day);
}

/** What each rule did on each day of the last four weeks. */
export function useDays(): Day[] {
  return useCall("stats.days", { since: midnightOf(0).getTime() }).result ?? [];
}

export function total(days: Day[], measure: Measure): number {
  return days.reduce((sum, day) => sum + day[measure], 0);
}

export function Chart({ days }: { days: Day[] }): VNode {
  // Across a change to winter time, the last hour of today counts as one day more.
  const byDay = Array.from({ length: DAYS }, (_, place) => days.filter(({ day }) => Math.min(day, DAYS - 1) === place));
  const dates = byDay.map((_, day) =>
    midnightOf(day).toLocaleDateString(undefined, { month: "short", day: "numeric" }),
  );
  return (
    <div class="chart">
      {(Object.keys(MEASURES) as Measure[]).map((measure) => {
        const counts = byDay.map((each) => total(each, measure));
        const most = Math.max(1, ...counts);
        const inWords = counts.flatMap((count, day) => (count > 0 ? `${dates[day]}: ${count}` : [])).join(", ");
        return (
          <figure key={measure} class={`card ${measure}`}>
            <figcaption>
              {MEASURES[measure]} <strong>{total(days, measure).toLocaleString()}</strong>
            </figcaption>
            <svg viewBox={`0 0 ${DAYS * 4} 32`} preserveAspectRatio="none" role="img" aria-label={inWords || "None"}>
              {counts.map((count, day) => {
                const height = count > 0 ? 2 + (30 * count) / most : 1;
                return (
                  <rect
                    key={day}
                    class={count > 0 ? undefined : "none"}
                    x={day * 4}
                    y={32 - height}
                    width={3}
                    height={height}
                  >
                    <title>{`${dates[day]}: ${count}`}</title>
                  </rect>
                );
              })}
            </svg>
            <p class="axis" aria-hidden="true">
              <span>{dates[0]}</span> <span>today</span>
            </p>
          </figure>
        );
      })}
    </div>
  );
}
