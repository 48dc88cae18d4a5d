export { VirtualClock } from "../system/virtual-clock.ts";
export { type RuleCase, testRule } from "./rule-tester.ts";
export { type AgentOptions, type Delivery, ScriptedAgent } from "./scripted-agent.ts";
export { createTimeline, Timeline, type TimelineOptions, type Told } from "./timeline.ts";
