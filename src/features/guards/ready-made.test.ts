import { describe, expect, onTestFinished, test } from "vitest";
import { createTimeline } from "../../testing/index.ts";
import { hygiene } from "../hygiene/index.ts";
import { turns } from "../turns/index.ts";
import { guards } from "./index.ts";

function switchedOn(name?: string) {
  const config = { rules: name ? { [name]: { enabled: true } } : {} };
  const timeline = createTimeline({ features: [guards, turns], config });
  onTestFinished(() => timeline.close());
  return timeline;
}

async function stopped(agent, calls) {
  const found = [];
  for (const call of calls) {
    const { verdict } = await agent.request("tool", typeof call === "string" ? { command: call } : call);
    if (verdict) found.push(call);
  }
  return found;
}

test("all are off at first", async () => {
  expect(await stopped(switchedOn().agent(), ["cat .env", "sleep 600", "git reset --hard"])).toEqual([]);
});

test("secret_files", async () => {
  const reading = (...paths) => paths.map((path) => ({ reads: [path] }));
  const secret = [
    ...reading(
      ".env",
      "web/.env.production",
      "prod.env",
      "~/.ssh/id_ed25519",
      "~/.aws/credentials",
      "tls/server.key",
      "~/.netrc",
    ),
    ...[
      "cat .env.example .env",
      "cp .env.example .env",
      "cd web && grep KEY ../.env.local",
      "source .env",
      "echo A=1 >> .env",
      "cat .env*",
    ],
    { files: ["README.md", ".env"] },
  ];
  const harmless = [
    ...reading(
      ".env.example",
      ".env.local.sample",
      ".env.template",
      "example.env",
      "~/.ssh/id_ed25519.pub",
      "~/.ssh/config",
    ),
    ...reading(
      "src/env.ts",
      ".env/bin/activate",
      "pkg/kubeconfig/load.go",
      "src/secrets.ts",
      "src/key.ts",
      "tls/fullchain.pem",
      "keys/public.pem",
      ".env.d.ts",
      ".npmrc",
    ),
    ...["echo .env >> .gitignore", "grep -r .env src", "cat .env.example", "ls -a"],
  ];
  expect(await stopped(switchedOn("secret_files").agent(), [...secret, ...harmless])).toEqual(secret);
});

describe("long_sleep", () => {
  test("goes by the time that the agent would wait", async () => {
    const long = [
      "sleep 61",
      "sleep 2m && gh run view",
      "sleep 1m 5s",
      "sleep 40; sleep 40",
      "bash -c 'sleep infinity'",
      "npm start & sleep 90 2>&1",
    ];
    const short = [
      "sleep 60",
      "sleep 0.5m",
      "sleep $n",
      "echo sleep 600",
      "(sleep 600; make) &",
      { command: "sleep 600", input: { run_in_background: true } },
    ];
    expect(await stopped(switchedOn("long_sleep").agent(), [...long, ...short])).toEqual(long);
  });

  test("leaves alone an agent that no timer could wake", async () => {
    const timeline = switchedOn("long_sleep");
    const call = { command: "sleep 600" };
    expect((await timeline.agent().request("Bash", call)).reason).toContain("timer");
    expect(await timeline.agent({ abilities: { wake: false } }).request("Bash", call)).toEqual({});
    expect(await timeline.agent().request("Bash", call, { subagent: "helper" })).toEqual({});
  });
});

describe("stuck", () => {
  async function after(...calls) {
    const timeline = switchedOn("stuck");
    const agent = timeline.agent();
    await agent.prompt();
    for (const call of calls)
      await agent.tool("Bash", {
        command: call.slice(1),
        ok: call[0] === "+",
        exit: call[0] === "?" ? "unknown" : undefined,
      });
    return { timeline, agent };
  }

  test("tells the agent at three and the person at six, until it passes", async () => {
    const { timeline, agent } = await after("-make", "+ls", "-make 2>&1 | tail -5", "-make");
    expect(agent.deliveries).toMatchObject([{ to: "tool.finished", message: expect.stringContaining("3 times") }]);
    expect(timeline.inbox()).toEqual([]);
    for (const _ of [4, 5, 6]) await agent.tool("Bash", { command: "make", ok: false });
    expect(timeline.inbox()).toMatchObject([{ text: expect.stringMatching(/6 times running: make/) }]);
    await agent.tool("Bash", { command: "make" });
    expect([timeline.inbox(), agent.messages.length]).toEqual([[], 1]);
  });

  test("counts failing tests behind a pipe, with other calls between them", async () => {
    const timeline = createTimeline({ features: [guards, hygiene], config: { rules: { stuck: { enabled: true } } } });
    onTestFinished(() => timeline.close());
    const agent = timeline.agent();
    await agent.prompt();
    for (const output of ["2 failed in 0.1s", "", "1 failed, 1 passed in 0.1s", "1 failed, 1 passed in 0.1s"]) {
      expect(agent.messages).toEqual([]);
      await agent.tool("Edit", { files: ["a.py"] });
      await agent.tool("Bash", { command: "pytest -q | tail -1", output });
    }
    expect(agent.messages).toEqual([expect.stringContaining("3 times")]);
  });

  test.each([
    ["-make", "-make", "+make", "-make"],
    ["-make a", "-make b", "-make c"],
    ["-grep x a", "-grep x a", "-grep x a"],
    ["?make", "?make", "?make"],
  ])("is quiet after %s, %s, %s", async (...calls) => {
    expect((await after(...calls)).agent.messages).toEqual([]);
  });
});

describe("edit_collision", () => {
  async function told(between, second = { files: ["a.ts"] }) {
    const timeline = switchedOn("edit_collision");
    const [one, other] = [timeline.agent({ host: "pi" }), timeline.agent()];
    await Promise.all([one.prompt(), other.prompt()]);
    await one.tool("edit", { files: ["a.ts"] });
    await one.tool("edit", { files: ["a.ts"] });
    await between(timeline, one);
    for (const _ of [1, 2]) await other.tool("edit", second);
    return [...one.messages, ...other.messages];
  }
  const soon = (timeline) => timeline.advance("2m");

  test("tells the second agent once, however it edits", async () => {
    expect(await told(soon)).toEqual([expect.stringMatching(/pi:\S+, changed a\.ts 2/)]);
    expect(await told(soon, { command: "sed -i s/a/b/ a.ts" })).toHaveLength(1);
  });

  test("is quiet for another file, a read, an old edit, and an agent that has ended", async () => {
    expect(await told(soon, { files: ["b.ts"] })).toEqual([]);
    expect(await told(soon, { command: "cat a.ts" })).toEqual([]);
    expect(await told((timeline) => timeline.advance("11m"))).toEqual([]);
    expect(await told((_, one) => one.end())).toEqual([]);
  });
});
