import { expect, test } from "vitest";
import { failureOf } from "./failures.ts";

const NOW = Date.parse("2027-01-01T09:00Z");

test.each([
  ["You've hit your session limit · resets 3pm (Europe/Berlin)", "usage", "2027-01-01T14:00Z"],
  ["You've hit your weekly limit · resets Jan 5, 8:30am (America/New_York)", "usage", "2027-01-05T13:30Z"],
  ["Claude AI usage limit reached|1798808400", "usage", "2027-01-01T13:00Z"],
  ["You've hit your usage limit. Upgrade, or try again in 4 days 2 hours 3 minutes.", "usage", "2027-01-05T11:03Z"],
  ["You've hit your usage limit. Try again at Jan 3rd, 2027 10:15 PM.", "usage", "2027-01-03T22:15"],
  ["You have hit your ChatGPT usage limit (plus plan). Try again in ~25 min.", "usage", "2027-01-01T09:25Z"],
  ["You've hit your usage limit. Try again later.", "usage"],
  ["Server is temporarily limiting requests (not your usage limit)", "rate"],
  ["429 Too Many Requests", "rate"],
  ["Credit balance is too low", "billing"],
  ["Invalid API key · Please run /login", "login"],
  ["Prompt is too long", "context"],
  ["API Error: 529 Overloaded", "server"],
  ["Unable to connect to API (ECONNREFUSED)", "network"],
  ["API Error: 400 scripted failure", "other"],
])("%j", (error, cause, reset?) => {
  expect(failureOf(error, NOW)).toEqual({ cause, resetsAt: reset && Date.parse(reset) });
});
