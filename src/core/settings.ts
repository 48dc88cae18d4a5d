import * as z from "zod";
import { parseDuration, SECOND } from "./duration.ts";
import { messageOf } from "./errors.ts";
import { PRIORITIES } from "./finding.ts";

/** A table of the config file that a feature owns. Every key needs a default, and a `describe` for editors. */
export interface Section<Values> {
  name: string;
  schema: z.ZodType<Values>;
  /** A project's config may not set it. */
  userOnly?: boolean;
  /** For a section with a table for each host: the same, refusing the names of others. */
  forHosts?(names: readonly string[]): Section<Values>;
  /** What its keys mean for built-in rules. `[rules.<name>]` still wins. */
  rules?(values: Values): Settings["rules"];
}

export function defineSection<Shape extends z.ZodRawShape>(
  name: string,
  shape: Shape,
  options: Omit<Section<z.output<z.ZodObject<Shape>>>, "name" | "schema"> = {},
): Section<z.output<z.ZodObject<Shape>>> {
  return { name, schema: z.strictObject(shape), ...options };
}

/** A duration as written, read as milliseconds. Give it a default with `.prefault("30m")`. */
export const duration: z.ZodType<number, string> = z
  .string({
    error: ({ input }) =>
      `Expected a duration in quotes with a unit, such as "${typeof input === "number" ? input : 90}s" or "1h30m".`,
  })
  .transform((text, context) => {
    try {
      return parseDuration(text);
    } catch (error) {
      context.addIssue({ code: "custom", message: messageOf(error) });
      return z.NEVER;
    }
  });

const ruleOverrides = z.strictObject({
  enabled: z.boolean().optional().describe("Turns the rule on or off."),
  priority: z.enum(PRIORITIES).optional().describe("How loudly it speaks."),
  push: z.boolean().optional().describe("Whether its nudges go to the push channels while you are away."),
  cooldown: duration.optional().describe("The least time between two of its notifications."),
  check_interval: duration.optional().describe("The least time between two of its checks."),
});

const count = z.int().min(0);

/** The keys that the engine itself reads. */
export const engineSettings = z.strictObject({
  tick_interval: duration
    .refine((milliseconds) => milliseconds >= SECOND / 10, 'Expected at least "100ms".')
    .prefault("60s")
    .describe("How often timer rules are considered."),
  interrupt_priority: z.enum(PRIORITIES).default("normal").describe("The lowest priority that interrupts."),
  desktop_notifications: z.boolean().default(true).describe("Interrupt on the desktop when no editor is attached."),
  away_after: duration.prefault("2m").describe("How long without a sign of you before an open nudge is pushed."),
  root_markers: z
    .array(z.string().min(1))
    .default([".tactful", ".hg", ".jj", "package.json", "Cargo.toml", "go.mod", "pyproject.toml"])
    .describe("Files that mark a project's root outside a git work tree."),
  budget: z
    .strictObject({
      continuations: count.default(1).describe("Continuations between two of the person's prompts."),
      wakes: count.default(3).describe("Wakes between two of the person's prompts."),
      tokens: count.default(500).describe("Tokens of reminders between two of the person's prompts."),
      feedback_tokens: count
        .default(8000)
        .describe("Tokens of notes on tool calls between two of the person's prompts."),
    })
    .prefault({}),
  rules: z.record(z.string(), ruleOverrides).default({}).describe("Overrides, by rule name."),
});

export const budgetSettings: Section<Settings["budget"]> = { name: "budget", schema: engineSettings.shape.budget };

/** The whole config, checked: the engine's keys and each feature's section. */
export type Settings = z.output<typeof engineSettings> & Record<string, unknown>;

/** The settings in force for a project. It must return the same object until they change. */
export type SettingsSource = (project: string | undefined) => Settings;

export function settingsSchema(sections: readonly Section<unknown>[]): z.ZodType<Settings> {
  const tables: object = Object.fromEntries(sections.map(({ name, schema }) => [name, schema.prefault({})]));
  return z.strictObject({ ...engineSettings.shape, ...tables });
}

export function valuesOf<Values>({ name }: Section<Values>, settings: Settings): Values {
  return settings[name] as Values;
}
