import { spawnSync } from "node:child_process";
import { appendFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { MINUTE } from "../src/core/duration.ts";
import { packagePath, selfCommand } from "../src/system/self.ts";
import type { Figure } from "./figure.ts";

const MEGABYTE = 1024 * 1024;
const RULE = "---\non: turn.ended\nto: agent\nmoment: continue\non_interrupt: skip\n---\nSay which tests you ran.";
const REPORT_MEMORY = 'process.on("exit", () => console.error("peak", process.resourceUsage().maxRSS))';

/** A recorded conversation, over and over. Its bookkeeping is trimmed, so it has far more turns than a real file. */
function writeTranscript(path: string, megabytes: number): void {
  const recorded = readFileSync(packagePath("test/fixtures/transcripts/claude-code.jsonl"), "utf8");
  for (let round = 0; round * recorded.length < megabytes * MEGABYTE; round++) {
    const shift = (time: string): string => new Date(Date.parse(time) + round * MINUTE).toISOString();
    appendFileSync(path, recorded.replace(/(?<="timestamp":")[^"]+/g, shift));
  }
}

function replayOf(home: string, megabytes: number): { perMegabyte: number; peak: number } {
  const path = join(home, `${megabytes}.jsonl`);
  writeTranscript(path, megabytes);
  const [node, ...argv] = selfCommand("replay", path);
  const start = performance.now();
  const { status, stderr } = spawnSync(node, ["--import", `data:text/javascript,${REPORT_MEMORY}`, ...argv], {
    ...{ cwd: home, env: { HOME: home, TACTFUL_HOME: home } },
    ...{ encoding: "utf8", stdio: ["ignore", "ignore", "pipe"] },
  });
  if (status !== 0) throw new Error(stderr);
  return { perMegabyte: (performance.now() - start) / megabytes, peak: Number(/peak (\d+)/.exec(stderr)?.[1]) / 1024 };
}

export default async function measure(): Promise<Figure[]> {
  const home = mkdtempSync(join(tmpdir(), "tactful-bench-"));
  try {
    mkdirSync(join(home, "rules"));
    writeFileSync(join(home, "rules", "tests.md"), RULE);
    const [small, large] = [replayOf(home, 20), replayOf(home, 200)];
    const compare = (name: string, unit: string, key: keyof typeof small): Figure => ({
      ...{ name, unit, value: large[key] },
      ...{ baseline: { name: "at 20 MB", value: small[key] }, target: { atMost: 1.5 } },
    });
    return [
      compare("replay of 200 MB, time", "ms/MB", "perMegabyte"),
      compare("replay of 200 MB, peak memory", "MB", "peak"),
    ];
  } finally {
    rmSync(home, { recursive: true });
  }
}
