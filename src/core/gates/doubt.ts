import { type Gate, hold, PASS } from "./gate.ts";

export const doubt: Gate = (_, { conversation, offer }) =>
  conversation?.doubt && offer && offer.moment !== "next-prompt"
    ? hold(`${conversation.doubt.reason}, and cannot tell whether you interrupted the agent meanwhile`)
    : PASS;
