import { onTestFinished } from "vitest";
import { DAY } from "../../src/core/duration.ts";
import { hygiene } from "../../src/features/hygiene/index.ts";
import { createExec } from "../../src/system/exec.ts";
import { createTimeline, type Timeline, type TimelineOptions } from "../../src/testing/index.ts";
import { GIT_ENV, type Repo, scratchFolder } from "./repo.ts";

/** Timelines start at the real time, since git and the file system stamp what they write with it. */
export const ago = (milliseconds: number) => Date.now() - milliseconds;
export const YESTERDAY = { at: ago(DAY) };

/** The built-in rules on a real repository. `calls` is every command that they have run. */
export function watch(repo: Repo, options: TimelineOptions = {}) {
  const calls: string[] = [];
  const stateFolder = scratchFolder();
  const timeline = createTimeline({
    features: [hygiene],
    project: repo.root,
    start: Date.now() + 1000,
    ...options,
    machine: {
      exec: (place) => (argv, execOptions) => {
        calls.push(argv.join(" "));
        return createExec({ ...place, env: GIT_ENV })(argv, execOptions);
      },
      stateFolder: () => stateFolder,
    },
  });
  onTestFinished(() => timeline.close());
  return Object.assign(timeline, { calls, stateFolder });
}

/** What holds now, as text. */
export async function said(timeline: Timeline, rule?: string) {
  return (await timeline.check(rule)).map(({ text }) => text);
}

export function entryOf(timeline: Timeline, rule: string) {
  const entry = timeline.inbox().find((candidate) => candidate.rule === rule);
  if (!entry) throw new Error(`${rule} is not in the inbox: ${timeline.why(rule)[0]?.reason}`);
  return entry;
}

/** Runs an action of the rule's entry as a client would. Resolves to its exit code. */
export async function perform(timeline: Timeline, rule: string, action: string) {
  const { id } = entryOf(timeline, rule);
  const step = await timeline.act(id, action);
  if (!("argv" in step)) return 0;
  const { code } = await createExec({ cwd: step.cwd ?? "", env: GIT_ENV })(step.argv);
  await timeline.step(timeline.engine.actions.finish(id, code === 0));
  return code;
}

export function teammatePushes(repo: Repo, files: Record<string, string> = { theirs: "1" }) {
  const teammate = repo.teammate();
  teammate.commit(files);
  teammate.git("push");
  return teammate;
}
