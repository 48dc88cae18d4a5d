import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { chromium, type Page } from "playwright-core";
import { packagePath } from "../src/system/self.ts";
import { ScratchHome } from "../test/support/scratch-home.ts";
import { type Figure, median, millisecondsOf } from "./figure.ts";

const [ENTRIES, AGENTS, SAMPLES] = [1000, 50, 9];
const RULE = `export default { on: "bell.rang", cooldown: "0s", priority: "low", check: ({ event: { data } }) =>
  Array.from({ length: data.count }, (_, place) => ({
    key: data.name + place, text: data.name + " has work that nobody has looked at for some time." })) };`;

function compressedKilobytes(): number {
  const files = readdirSync(packagePath("dist", "web"));
  return files.reduce((sum, file) => sum + gzipSync(readFileSync(packagePath("dist", "web", file))).length, 0) / 1024;
}

function titleCounts(page: Page, count: number): Promise<unknown> {
  return page.waitForFunction((start) => document.title.startsWith(start), `(${count})`);
}

/** From the event's sending until the page has drawn its entry. */
async function changeShows(home: ScratchHome, page: Page, name: string): Promise<number> {
  const client = home.client();
  const before = (await client.call("inbox", {})).length;
  const samples = [];
  for (let sample = 1; sample <= SAMPLES; sample++) {
    const data = { name: `${name} ${sample}`, count: 1 };
    const change = () =>
      Promise.all([client.call("emit", { kind: "bell.rang", data }), titleCounts(page, before + sample)]);
    samples.push(await millisecondsOf(change));
    await page.waitForTimeout(300);
  }
  return median(samples);
}

async function inChromium(home: ScratchHome): Promise<Figure[]> {
  const client = home.client();
  home.rule("bell.mjs", RULE);
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath });
  try {
    const page = await browser.newPage();
    await page.goto((await client.call("web.start", {})).url);
    await page.getByText("Nothing needs you.").waitFor();
    const light = await changeShows(home, page, "Early");

    for (let agent = 0; agent < AGENTS; agent++)
      await home.hook("claude-code", { hook_event_name: "UserPromptSubmit", session_id: `s${agent}`, prompt: "Go on" });
    for (let batch = 0; batch < ENTRIES / 10; batch++)
      await client.call("emit", { kind: "bell.rang", data: { name: `Batch ${batch}.`, count: 10 } });
    await titleCounts(page, ENTRIES + SAMPLES);
    const load = await millisecondsOf(() => page.reload().then(() => titleCounts(page, ENTRIES + SAMPLES)));
    const heavy = await changeShows(home, page, "Late");
    const crowd = `${ENTRIES} entries and ${AGENTS} agents`;
    return [
      { name: "A change shows", unit: "ms", value: light, target: { atMost: 200 } },
      { name: `The same with ${crowd}`, unit: "ms", value: heavy, target: { atMost: 200 } },
      { name: `The page loads with ${crowd}`, unit: "ms", value: load, target: { atMost: 1000 } },
    ];
  } finally {
    await browser.close();
  }
}

/** A fresh daemon's start and resident memory, once the page is as it was left. */
async function startOf(home: ScratchHome): Promise<{ start: number; memory: number }> {
  const [starts, memories] = [[], []];
  for (let sample = 0; sample < SAMPLES; sample++) {
    await home.kill();
    starts.push(await millisecondsOf(() => home.client().call("ping", {})));
    await new Promise((resolve) => setTimeout(resolve, 500));
    const { pid } = await home.client().call("ping", {});
    memories.push(Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024);
  }
  return { start: median(starts), memory: median(memories) };
}

export default async function measure(): Promise<Figure[]> {
  const [quiet, busy] = [new ScratchHome(), new ScratchHome()];
  try {
    const never = await startOf(quiet);
    await quiet.client().call("web.start", {});
    const on = await startOf(quiet);
    await quiet.client().call("web.stop", {});
    const off = await startOf(quiet);
    const compared = (name: string, unit: string, value: number, base: number, target?: Figure["target"]): Figure => ({
      ...{ name, unit, value, target },
      baseline: { name: "never on", value: base },
    });
    return [
      { name: "The page, compressed", unit: "KB", value: compressedKilobytes(), target: { atMost: 100 } },
      ...(await inChromium(busy)),
      compared("The daemon's start, with the page off again", "ms", off.start, never.start, { atMost: 1.1 }),
      compared("Its memory then", "MB", off.memory, never.memory, { atMost: 1.02 }),
      compared("Its memory with the page on", "MB", on.memory, never.memory),
    ];
  } finally {
    await Promise.all([quiet.remove(), busy.remove()]);
  }
}
