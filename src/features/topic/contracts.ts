// What other features and users' rules may rely on.

export {};

declare module "../../core/event.ts" {
  interface EventKinds {
    "topic.shifted": { confidence: number; confirmedBy: "cue" | "agent" | "person" };
  }
}
