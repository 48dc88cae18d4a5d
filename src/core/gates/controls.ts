import { policyOf } from "../policy.ts";
import { type Gate, PASS } from "./gate.ts";

export const enabled: Gate = (candidate, situation) =>
  situation.enabled ? PASS : { type: policyOf(candidate).disabled, reason: "the rule is disabled" };

export const snooze: Gate = (candidate, { snoozedUntil: until = 0 }, now) =>
  until > now ? { type: policyOf(candidate).snoozed, reason: "the rule is snoozed", until } : PASS;
