import { spawn } from "node:child_process";
import { once } from "node:events";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { childAgents } from "../system/child-agents.ts";
import { processTable, psTable } from "../system/process-table.ts";
import { identify, killGroup } from "../system/processes.ts";
import { agentsBehind } from "./recognise.ts";

/** An agent's process, and a command that runs two levels below it. */
async function tree() {
  const child = spawn("/bin/sh", ["-c", `sh -c 'sleep 60 & echo $!; wait'; :`], { detached: true });
  onTestFinished(() => killGroup(child.pid));
  return { child, trace: { pid: Number(await once(child.stdout, "data")), marks: {} } };
}

describe.each([
  ["the system's own table", processTable],
  ["ps", psTable],
])("through %s", (_, table) => {
  const agentAt = (pid, session = "s") => ({ host: "codex", session, pid, pidStarted: identify(pid, table).started });

  it("finds the nearest agent above a command, and no other", async () => {
    const [one, other] = [await tree(), await tree()];
    const [outer, inner] = [agentAt(one.child.pid), agentAt(table.read(one.trace.pid).parent)];
    expect(await agentsBehind(one.trace, [outer], table)).toEqual([outer]);
    expect(await agentsBehind(one.trace, [outer, inner], table)).toEqual([inner]);
    expect(await agentsBehind(other.trace, [outer, inner], table)).toBeUndefined();
  });

  it("is not fooled by a pid that was given out again", async () => {
    const { child, trace } = await tree();
    const dead = { ...agentAt(child.pid), pidStarted: identify(1, table).started };
    expect(await agentsBehind({ ...trace, marks: { CODEX_THREAD_ID: "s" } }, [dead], table)).toBeUndefined();
  });

  it("tells conversations in one process apart by their marks", async () => {
    const { child, trace } = await tree();
    const both = [agentAt(child.pid, "a"), agentAt(child.pid, "b")];
    expect(await agentsBehind(trace, both, table)).toEqual(both);
    expect(await agentsBehind({ ...trace, marks: { CODEX_THREAD_ID: "b" } }, both, table)).toEqual([both[1]]);
  });
});

it("knows an agent that Tactful started, until it ends", async () => {
  const { child, trace } = await tree();
  const live = () => [...childAgents.running].map(({ pid, started }) => ({ pid, pidStarted: started }));
  childAgents.add(child);
  expect(await agentsBehind(trace, live())).toHaveLength(1);
  child.kill();
  await once(child, "exit");
  expect(live()).toEqual([]);
});

it("does not take a process that it cannot find for the person's while an agent is live", async () => {
  expect(await agentsBehind({ pid: 2, started: "elsewhere", marks: {} }, [{ host: "pi", session: "s" }])).toEqual([]);
});

it("looks at no process while no agent is live", async () => {
  const table = { read: vi.fn(), ancestry: vi.fn() };
  expect(await agentsBehind({ pid: process.pid, started: "now", marks: {} }, [], table)).toBeUndefined();
  expect([...table.read.mock.calls, ...table.ancestry.mock.calls]).toEqual([]);
});
