import { onTestFinished, vi } from "vitest";
import { forge as feature } from "../../src/features/forge/index.ts";
import { list } from "../../src/features/forge/setup/commands.ts";
import { jobs, status } from "../../src/features/forge/tables.ts";
import { createTimeline } from "../../src/testing/index.ts";
import { StandInAgent } from "./forge-agent.ts";
import { FakeForge, type ForgeOptions, TOKEN } from "./forge-server.ts";
import { freePort } from "./free-port.ts";

export const PLAN = "Plan\n\n- [ ] alpha\n- [ ] beta\n- [ ] gamma\n";

interface SceneOptions extends ForgeOptions {
  settings?: object;
  policy?: object;
  /** More input for `forge.add`. */
  add?: object;
  /** A real folder, and more features and rules. */
  timeline?: object;
}

/** The forge feature on a virtual clock, between a stand-in forge and a stand-in agent. */
export async function forgeScene({ settings, policy = {}, add, timeline: more, ...options }: SceneOptions = {}) {
  const agent = new StandInAgent();
  const forge = await new FakeForge({ now: () => timeline.clock.now(), ...options }).start();
  const repositories = { [forge.url]: policy };
  const config = { forge: { port: await freePort(), command: agent.command, repositories, ...settings } };
  const features = [feature, ...(more?.features ?? [])];
  const means = { ...more, features, config, machine: { stateFolder: () => agent.folder } };
  const timeline = createTimeline(means);
  onTestFinished(async () => {
    await timeline.close();
    forge.stop();
    agent.remove();
  });
  await timeline.engine.startFeatures();
  const added = await timeline.call("forge.add", { url: forge.url, token: TOKEN, ...add });
  if (added.manual) forge.hooks.push({ config: { url: added.webhook, secret: added.manual.secret } });

  const read = (work) => timeline.engine.run({ origin: "outside" }, work);

  /** Waits until the receiver is as it should be, and no job is due but for the turns that a test holds. */
  async function rest(held = false) {
    // The timeline would wait for a held agent.
    means.patience = held ? 20 : undefined;
    const isQuiet = async () => {
      await timeline.advance();
      const repositories = await read((context) => list.run(context)).catch(() => undefined);
      return read(({ table, now }) => {
        const listens = table(status).get("receiver") !== undefined;
        const isDue = ({ due, kind }) => held && due <= now && kind !== "turn";
        return (repositories?.some(({ webhook }) => webhook) ?? listens) === listens && !table(jobs).list().some(isDue);
      });
    };
    await vi.waitUntil(isQuiet, { timeout: 30_000, interval: 5 });
    await timeline.advance();
  }
  await rest();

  return {
    forge,
    agent,
    timeline,
    added,
    rest,
    /** Sends the waiting deliveries, lets time pass, and waits for what that set off. */
    async pass(time = "0s", { held = false } = {}) {
      if (forge.hooks.length > 0) await forge.deliver();
      await rest(held);
      await timeline.advance(time);
      await rest(held);
    },
    async restart(downtime = "0s", newSettings = {}) {
      Object.assign(config.forge, newSettings);
      await timeline.restart(downtime);
      await timeline.engine.startFeatures();
      await rest();
    },
    log: () => timeline.call("forge.log", { limit: 1000 }),
    /** The latest deliveries, each as `fate: reason`. */
    async fates(limit = 1) {
      return (await timeline.call("forge.log", { limit })).map(({ fate, reason }) => `${fate}: ${reason}`);
    },
  };
}

/** The lines of a prompt that say which items flipped. */
export function flipsIn(prompt: string) {
  return prompt.match(/^(un)?ticked.*/gm) ?? [];
}
