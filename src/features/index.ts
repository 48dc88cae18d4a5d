import { CORE_EVENT_KINDS } from "../core/event.ts";
import type { Feature } from "../core/feature.ts";
import type { Section } from "../core/settings.ts";
import { webSettings } from "../web/settings.ts";
import { forge } from "./forge/index.ts";
import { goals } from "./goals/index.ts";
import { guards } from "./guards/index.ts";
import { hygiene } from "./hygiene/index.ts";
import { reminders } from "./reminders/index.ts";
import { todos } from "./todos/index.ts";
import { topic } from "./topic/index.ts";
import { turns } from "./turns/index.ts";

export const FEATURES = [
  hygiene,
  reminders,
  turns,
  todos,
  goals,
  topic,
  forge,
  guards,
] as const satisfies Feature<unknown>[];

export function sectionsFor(hosts: readonly { name: string }[]): Section<unknown>[] {
  const names = hosts.map(({ name }) => name);
  const sections: Section<unknown>[] = [...FEATURES.flatMap(({ settings = [] }) => settings), webSettings];
  return sections.map((section) => section.forHosts?.(names) ?? section);
}

export const EVENT_KINDS: readonly string[] = [...CORE_EVENT_KINDS, ...FEATURES.flatMap(({ events = [] }) => events)];
