import * as z from "zod";
import { defineSection, duration } from "../../core/settings.ts";
import { patternProblem } from "../../git/markers.ts";

export const gitSettings = defineSection(
  "git",
  {
    commit_after: duration.prefault("1h").describe("How long work may sit uncommitted."),
    push_after: duration.prefault("30m").describe("How long a commit may sit unpushed."),
    fetch_interval: duration
      .refine((interval) => interval > 0, 'Expected some time, such as "30m".')
      .prefault("30m")
      .describe("How often the remote is asked for new commits."),
    auto_fetch: z.boolean().default(true).describe("Whether to contact the remote in the background."),
  },
  { rules: ({ fetch_interval }) => ({ review_incoming: { check_interval: fetch_interval } }) },
);

export const testSettings = defineSection("tests", {
  command: z
    .union(
      [z.string().regex(/\S/), z.array(z.string()).min(1)],
      'Expected a command line such as "make test", or its words, such as ["make", "test"].',
    )
    .optional()
    .describe("Runs the tests: a shell command line, or a program and its arguments."),
  remind_after_writes: z.int().min(1).default(10).describe("Source writes after which the tests count as stale."),
  extensions: z.array(z.string().min(1)).default([]).describe("More file extensions that count as source."),
});

const markerPattern = z
  .string()
  .regex(/^[^\n]+$/)
  .superRefine((pattern, context) => {
    const problem = patternProblem(pattern);
    const message = `"${pattern}" is not an extended regular expression. ${problem}.`;
    if (problem) context.addIssue({ code: "custom", message });
  });

export const todoSettings = defineSection("todos", {
  patterns: z
    .array(markerPattern)
    .min(1)
    .default(["TODO", "FIXME", "HACK", "XXX"])
    .describe("The markers, as extended regular expressions that match whole words."),
  threshold: z.int().min(1).default(1).describe("How many TODO, FIXME, HACK and XXX markers it takes to say so."),
});

export const docSettings = defineSection("docs", {
  source_lines: z.int().min(1).default(100).describe("Changed lines of source that call for docs."),
  source_files: z.int().min(1).default(10).describe("Changed source files that call for docs."),
  paths: z.array(z.string().min(1)).default([]).describe("More files and folders that count as docs."),
});
