import { forgeScene } from "./forge-scene.ts";

export const DIALECTS = ["gitea", "forgejo", "github"];
export const EVERY_WAY = DIALECTS.flatMap((dialect) => [
  { dialect, add: {} },
  { dialect, add: { poll: true } },
]);
export const comments = (count, words = "Rename this") =>
  Array.from({ length: count }, (_, index) => ({
    path: `src/${index}.ts`,
    line: 10 + index,
    body: `${words} ${index}`,
  }));

/** A conversation has pushed the branch `fix`, which has a pull request. */
export async function pushed({ pull = true, ...options } = {}) {
  const scene = await forgeScene(options);
  const { forge, timeline, pass } = scene;
  const live = timeline.agent();
  const run = (command, output, agent = live) =>
    agent.report({ type: "tool.finished", tool: "Bash", ok: true, command, output });
  const push = () => run("git push", forge.push());
  await live.prompt();
  await push();
  if (pull) forge.openPull("bot");
  await live.stop();
  await pass("1m");
  return {
    ...scene,
    live,
    run,
    push,
    wakes: (agent = live) => agent.messages.filter((message) => message.includes("Trigger:")),
    told: () => timeline.told.map(({ text }) => text),
    checks: () =>
      timeline.engine.run({ origin: "outside", conversation: live.id }, ({ service }) => service("checks").current()),
  };
}
