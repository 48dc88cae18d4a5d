import { type Timeline, testRule } from "tactful/testing";
import rule from "./starter.ts";

const turnOf = (length: string) => async (timeline: Timeline) => {
  const agent = timeline.agent();
  await agent.prompt("Fix the parser.");
  await timeline.advance(length);
  await agent.stop("It is fixed.");
};

await testRule(rule, {
  fires: [{ name: "a long turn", play: turnOf("12m"), text: "12 minutes" }],
  quiet: [{ name: "a short turn", play: turnOf("30s") }],
});
