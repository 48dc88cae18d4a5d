import { onTestFinished } from "vitest";
import { type AgentOptions, createTimeline } from "../../testing/index.ts";
import { topic } from "./index.ts";

const neighbours = (todos) => ({
  name: "neighbours",
  services: {
    todos: () => ({
      openItems: () => todos.map((text) => ({ text, status: "pending" })),
      progress: () => undefined,
      updatedAt: () => undefined,
    }),
    questions: () => ({ openQuestions: () => ["Retry on 429 too?"] }),
  },
});

/** A conversation about login retries, which began at 20,000 of 200,000 tokens and has reached 60,000. */
export async function setUp({
  config = {},
  start = 20_000,
  todos = ["Add jitter"],
  ...options
}: AgentOptions & Record<string, unknown> = {}) {
  const timeline = createTimeline({
    features: [topic, neighbours(todos)],
    config: { topic: config },
    project: options.cwd,
  });
  onTestFinished(() => timeline.close());
  const agent = timeline.agent({ host: "pi", details: { contextTokens: 60_000, contextWindow: 200_000 }, ...options });
  const { details } = agent;
  agent.details = { ...details, contextTokens: details.contextTokens && Math.min(details.contextTokens, start) };
  await agent.turn("Add retry logic to the login client", "I added three login retries with backoff.");
  agent.details = details;
  await agent.turn("Make the login retry backoff exponential", "Done. The login retries now back off exponentially.");
  await timeline.advance("1m");
  const orders = async () => {
    await timeline.advance("5s");
    return agent.deliveries.filter(({ compact, newSession }) => compact ?? newSession);
  };
  const shifts = () => timeline.events.filter(({ kind }) => kind === "topic.shifted").map(({ data }) => data);
  const confirm = async (prompt: string) => {
    await agent.prompt(prompt);
    await agent.call("topic_shift", { label: "storage bucket lifecycle rules" });
    await agent.stop();
  };
  const why = () => timeline.why("topic_shift")[0].reason;
  return { timeline, agent, orders, shifts, confirm, why };
}
