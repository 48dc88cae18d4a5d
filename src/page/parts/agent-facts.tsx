import type { VNode } from "preact";
import { printable } from "../../core/text.ts";
import type { Agent, OutputOf } from "../daemon.ts";
import { Facts, nameOfProject } from "./text.tsx";

export type Goal = OutputOf<"goals.list">[number];

export function State({ agent }: { agent: Agent }): VNode {
  return <span class={`state ${agent.needsYou ? "waiting" : agent.state}`}>{agent.state}</span>;
}

export function AgentFacts({ agent, goal }: { agent: Agent; goal: Goal | undefined }): VNode {
  const { project, branch, thread, task, progress, news, needsYou } = agent;
  return (
    <>
      {task && <p class="task">{printable(task)}</p>}
      {news && <p class={needsYou ? "news needed" : "news"}>{printable(news)}</p>}
      {goal && <p class="news">Goal: {printable(goal.reason ?? `until ${goal.condition}`)}</p>}
      <Facts
        of={[
          project && nameOfProject(project),
          branch && <code>{branch}</code>,
          thread && `[thread:${thread}]`,
          progress,
        ]}
      />
    </>
  );
}
