import { writeFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "libsql";
import { expect, onTestFinished, test } from "vitest";
import { StandInAgent } from "../../../../test/support/forge-agent.ts";
import { forgeScene } from "../../../../test/support/forge-scene.ts";
import { FakeForge, TOKEN } from "../../../../test/support/forge-server.ts";
import { play } from "../../../../test/support/timeline.ts";
import { openStore } from "../../../store/index.ts";
import { MIGRATIONS, migrate } from "../../../store/migrations.ts";
import { forge as feature } from "../index.ts";
import { arrivals } from "../tables.ts";

test("no more agents run at once than parallel_turns allows", async () => {
  const { forge, pass, agent, timeline } = await forgeScene({ settings: { parallel_turns: 1 }, anyName: true });
  await timeline.call("forge.add", { url: `${forge.origin}/owner/second`, token: TOKEN, poll: true });
  const release = agent.hold();
  forge.write("owner", "@bot hello");
  await pass("1m", { held: true });
  const fates = async () => (await timeline.call("forge.log")).map(({ fate }) => fate);
  await expect.poll(fates).toEqual(["running", "queued"]);
  await expect.poll(() => agent.runs).toHaveLength(1);
  release();
  await pass();
  expect(await fates()).toEqual(["answered", "answered"]);
});

test("the jobs that 0.1.0 stored run, each at its time, and one that was set aside can be retried", async () => {
  const [agent, forge, start] = [new StandInAgent(), await new FakeForge().start(), Date.now()];
  onTestFinished(() => [forge.stop(), agent.remove()]);
  const added = { kind: "gitea", token: TOKEN, account: "bot", shared: false, handle: "bot", addedAt: start + 1e6 };
  writeFileSync(
    join(agent.folder, "forges.json"),
    JSON.stringify([{ site: forge.origin, owner: "owner", name: "demo", ...added }]),
  );
  forge.write("owner", "@bot hello");

  const actor = { login: "owner", bot: false };
  const place = { repository: forge.url.replace("http://", ""), number: 1 };
  const text = {
    number: 1,
    id: "description",
    kind: "description",
    author: actor,
    body: "@bot hello",
    url: forge.subjectUrl,
    createdAt: 1,
    updatedAt: 1,
  };
  const stored = [
    { kind: "decide", due: start, act: { type: "written", actor, text } },
    {
      kind: "turn",
      due: start + 60_000,
      failures: 2,
      trigger: { reason: "mention", actors: ["owner"], text, outsider: false },
    },
    { kind: "post", body: "An old answer.", stamp: "<!-- tactful:old -->" },
  ];
  const path = join(agent.folder, "tactful.db");
  const sqlite = new Sqlite(path);
  migrate(sqlite, MIGRATIONS.slice(0, 1));
  const insert = sqlite.prepare("INSERT INTO feature_rows (name, part, id, excerpts, body) VALUES (?, '', ?, 1, ?)");
  for (const [index, job] of stored.entries()) {
    const id = `10${index}`;
    const delivery = {
      id,
      at: start,
      ...place,
      event: "issues.opened",
      fate: job.due ? "queued" : "failed",
      reason: "",
    };
    insert.run(["forge_deliveries", id, JSON.stringify(delivery)]);
    insert.run([
      "forge_jobs",
      `${job.kind} ${id}`,
      JSON.stringify({ ...job, ...place, id: `${job.kind} ${id}`, deliveries: [id] }),
    ]);
  }
  sqlite.close();

  const config = { forge: { command: agent.command } };
  const timeline = await play({
    features: [feature],
    store: openStore(path),
    start,
    config,
    machine: { stateFolder: () => agent.folder },
  });
  expect(await timeline.engine.run({ origin: "outside" }, ({ table }) => table(arrivals).entries())).toEqual([
    [place.repository, start],
  ]);
  await timeline.advance("59s");
  expect(forge.replies).toHaveLength(1);
  await timeline.advance("1s");
  await timeline.call("forge.retry", { id: "102" });
  expect(forge.replies.map((reply) => reply.split("\n")[0])).toEqual(["On it.", "On it.", "An old answer."]);
  expect(await timeline.call("forge.log")).toMatchObject(Array(3).fill({ fate: "answered", number: 1 }));
});

test("a burst of deliveries is stored first, and each is decided afterwards, even if Tactful stops between", async () => {
  const { forge, timeline, restart, log } = await forgeScene();
  const waiting = async () => (await log()).filter(({ fate }) => fate === "received").length;
  for (let round = 0; round < 15; round++) {
    for (let count = 0; count < 15; count++) forge.write("writer", "Hello");
    await forge.deliver();
    await timeline.advance(90);
  }
  expect(await waiting()).toBe(215);
  await restart("1s");
  expect([await waiting(), (await log()).length]).toEqual([0, 225]);
});
