import { expect, test } from "vitest";
import { confirmShift, newTopicState, observePrompt, observeReply } from "./index.ts";

const asked = observeReply(observePrompt(newTopicState(), "Migrate the tables").state, "What is the password?");

/** Two secrets leave the same state, hashes included, only if nothing of either is in it. */
test.each([
  [newTopicState(), "log in with password % and migrate the tables", "swordfish", "tulipfield"],
  [newTopicState(), "dump the invoices with mysql -p% tonight", "swordfish", "tulipfield"],
  [newTopicState(), "try % on the staging box", "Hunter2xyz", "S3cretPw9"],
  [newTopicState(), `${"lorem ipsum ".repeat(300)} password is % ${"x".repeat(488)}`, "swordfish", "tulipwood"],
  [asked, "it's %, go ahead with the billing schema", "swordfish", "tulipfield"],
])("nothing of a secret is kept: %#", (before, template, ...secrets) => {
  const [first, second] = secrets.map((secret) => {
    const text = template.replace("%", secret);
    const { state, judgement } = observePrompt(before, text);
    return before === asked ? [state, judgement.newLabel] : [confirmShift(observeReply(state, text), text), judgement];
  });
  expect(first).toEqual(second);
});
