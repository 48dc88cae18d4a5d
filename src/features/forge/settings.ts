import * as z from "zod";
import { SECOND } from "../../core/duration.ts";
import { defineSection, duration, type Section } from "../../core/settings.ts";

const TOOL_KINDS = ["read", "search", "edit", "delete", "move", "execute", "fetch", "other"] as const;

const logins = z.array(z.string().regex(/^[^@\s]+$/, "Expected a login, without the @.")).default([]);
const argv = z.array(z.string()).default([]);
const interval = duration.refine((milliseconds) => milliseconds >= SECOND, 'Expected at least "1s".');

const policy = z.strictObject({
  allow: logins.describe("Users and bots who may trigger, whatever the forge says of their rights."),
  ignore: logins.describe("Users who never trigger, such as automated accounts."),
  mentions_from: z
    .enum(["writers", "anyone"])
    .default("writers")
    .describe("Whose mentions trigger. Checkboxes always need write access."),
});

export type WhoMay = z.output<typeof policy>;
export const DEFAULT_WHO_MAY: WhoMay = policy.parse({});

const shape = {
  host: z.string().min(1).default("127.0.0.1").describe("The address that the webhook receiver binds to."),
  port: z.int().min(1).max(65_535).default(7419).describe("The webhook receiver's port."),
  acp: argv.describe("The command line of an agent that speaks ACP."),
  command: argv.describe("Instead of acp: a command that reads the prompt on stdin and prints the reply."),
  env: z.record(z.string(), z.string()).default({}).describe("Added to the agent's environment."),
  allow_tools: z.array(z.enum(TOOL_KINDS)).default([]).describe("The kinds of tool that an ACP agent may use."),
  settle: duration
    .prefault("15s")
    .describe("How long toggles of one text, or failing checks, are gathered into one turn."),
  timeout: interval.prefault("10m").describe("The longest that a started agent may take."),
  parallel_turns: z.int().min(1).default(2).describe("How many started agents may run at once."),
  wake_limit: z.int().min(1).default(10).describe("Wakes for one subject within wake_window."),
  wake_window: interval.prefault("1h").describe("The span that wake_limit counts over."),
  poll_interval: interval.prefault("1m").describe("How often a repository is polled while no webhook delivers."),
  catch_up_interval: interval.prefault("15m").describe("How often it is polled while one does."),
  repositories: z.record(z.string(), policy).default({}).describe("Who may trigger, by repository URL."),
};

export type ForgeSettings = z.output<z.ZodObject<typeof shape>>;

export const forgeSettings: Section<ForgeSettings> = defineSection("forge", shape, { userOnly: true });
