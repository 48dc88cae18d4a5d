import { expect, onTestFinished, test, vi } from "vitest";
import { appServer } from "../../hosts/codex/app-server.ts";
import { createTimeline } from "../../testing/index.ts";
import { IdleDelivery } from "./idle.ts";

test("a wake waits while the host is still busy with its other hooks", async () => {
  const rule = { name: "poke", on: "poked", to: "agent", on_interrupt: "deliver", moment: "wake" };
  const timeline = createTimeline({ rules: [{ ...rule, check: () => ({ text: "Look." }) }] });
  const { engine } = timeline;
  const idle = new IdleDelivery(engine, { catchUp: async () => {} }, vi.fn());
  onTestFinished(() => {
    idle.close();
    vi.restoreAllMocks();
    return timeline.close();
  });
  let state = "busy";
  const looks = vi.spyOn(appServer, "stateOf").mockImplementation(async () => state);
  const send = vi.spyOn(appServer, "send").mockResolvedValue();

  const agent = { host: "codex", session: "t", cwd: "/project", abilities: { wake: true, interrupt: true } };
  await engine.agents.report({ ...agent, signal: { type: "update" } });
  await engine.emit({ kind: "poked", project: "/project", conversation: engine.agents.list()[0].id });
  await timeline.advance("5s");
  await expect.poll(() => looks.mock.calls.length).toBeGreaterThan(1);
  expect(send).not.toHaveBeenCalled();

  state = "idle";
  await expect
    .poll(() => send.mock.calls.map(([, reply]) => reply.message))
    .toEqual([expect.stringContaining("Look.")]);
});
