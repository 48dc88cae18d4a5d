import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { forge as feature } from "../src/features/forge/index.ts";
import { createTimeline } from "../src/testing/index.ts";
import { FakeForge, TOKEN } from "../test/support/forge-server.ts";
import type { Figure } from "./figure.ts";

const REPOSITORIES = 50;
const HOURLY_LIMIT = 5000;

/** Counts the requests of an hour on the virtual clock, to a stand-in GitHub with a reviewed pull request in each repository. */
export default async function measure(): Promise<Figure[]> {
  const folder = mkdtempSync(join(tmpdir(), "tactful-bench-"));
  const timeline = createTimeline({ features: [feature], machine: { stateFolder: () => folder } });
  const github = await new FakeForge({ dialect: "github", anyName: true, now: () => timeline.clock.now() }).start();
  try {
    github.push();
    github.openPull("writer");
    github.review("owner", { body: "Nearly.", comments: [{ path: "a.ts", line: 1, body: "Why?" }] });
    for (let index = 0; index < REPOSITORIES; index++)
      await timeline.call("forge.add", { url: `${github.origin}/owner/app-${index}`, token: TOKEN, poll: true });
    await timeline.advance("50m");
    const [sent, counted] = [github.requests.length, github.counted.length];
    await timeline.advance("10m");
    const eachPoll = (requests: number): number => requests / 10 / REPOSITORIES;
    return [
      { name: "an idle poll", unit: "requests", value: eachPoll(github.requests.length - sent), target: { atMost: 2 } },
      {
        name: "of those, not answered 304",
        unit: "requests",
        value: eachPoll(github.counted.length - counted),
        target: { atMost: 0 },
      },
      {
        name: `counted in the first hour of ${REPOSITORIES} idle repositories, adding them included`,
        unit: "requests",
        value: github.counted.length,
        baseline: { name: "GitHub's hourly limit", value: HOURLY_LIMIT },
        target: { atMost: 0.2 },
      },
    ];
  } finally {
    await timeline.close();
    github.stop();
    rmSync(folder, { recursive: true, force: true });
  }
}
