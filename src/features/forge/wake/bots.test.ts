import { expect, test } from "vitest";
import { pushed } from "../../../../test/support/forge-pushed.ts";
import { forgeScene } from "../../../../test/support/forge-scene.ts";

const BOT = "helper[bot]";
const OPTIONS = { dialect: "github", policy: { allow: [BOT] } };

test("a bot's mentions are paid from the follower's budget, which a person's refills", async () => {
  const { forge, pass, wakes, live, told, timeline } = await pushed(OPTIONS);
  for (let round = 0; round < 5; round++) {
    forge.write(BOT, "@bot again");
    await pass("1m");
    await live.stop("");
  }
  expect([wakes().length, told()]).toEqual([3, [expect.stringContaining("3 wakes")]]);
  expect(timeline.events.filter(({ kind }) => kind === "forge.triggered")).toHaveLength(5);
  forge.write("owner", "@bot go on");
  await pass("1m");
  expect(wakes().at(-1)).toContain("go on");
});

test("a bot's mention wakes no agent that the person has interrupted", async () => {
  const { forge, pass, wakes, live } = await pushed(OPTIONS);
  await live.prompt();
  await live.interrupt();
  forge.write(BOT, "@bot again");
  await pass("5m");
  expect(wakes()).toEqual([]);
});

test("a bot has an agent started three times, however slowly, until a person speaks", async () => {
  const { forge, pass, agent, timeline } = await forgeScene(OPTIONS);
  const mention = (login) => {
    forge.write(login, "@bot again");
    return pass("25m");
  };
  for (let round = 0; round < 5; round++) await mention(BOT);
  expect(agent.runs).toHaveLength(3);
  expect(timeline.told).toMatchObject([{ text: expect.stringContaining("no person has spoken") }]);
  await mention("owner");
  await mention(BOT);
  expect(agent.runs).toHaveLength(5);
});
