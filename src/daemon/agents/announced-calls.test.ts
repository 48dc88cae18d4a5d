import { expect, test } from "vitest";
import { HOUR } from "../../core/duration.ts";
import { AnnouncedCalls } from "./announced-calls.ts";

const timer = { name: "timer", input: { in: "5m", text: "Look" } };

function announced(byConversation) {
  const calls = new AnnouncedCalls();
  for (const [conversation, call] of Object.entries(byConversation)) calls.announce(conversation, call, 0);
  return calls;
}

test("tells equal calls apart by the host's id, or by its process", () => {
  expect(announced({ a: { ...timer, id: "1" }, b: { ...timer, id: "2" } }).claim({ ...timer, id: "1" }, 0)).toBe("a");
  expect(announced({ a: { ...timer, pid: 1 }, b: { ...timer, pid: 2 } }).claim({ ...timer, pid: 1 }, 0)).toBe("a");
});

test("otherwise goes by the input, in whatever order its keys come", () => {
  const calls = announced({ a: timer, b: { name: "timer", input: {} } });
  expect(calls.claim({ name: "timer", input: { text: "Look", in: "5m" } }, 0)).toBe("a");
  expect(calls.claim({ name: "timer" }, 0)).toBe("b");
});

test("never guesses", () => {
  expect(announced({ a: timer, b: timer }).claim(timer, 0)).toBeUndefined();
  expect(announced({ a: { ...timer, id: "1" } }).claim({ ...timer, id: "2" }, 0)).toBeUndefined();
  expect(announced({ a: { ...timer, pid: 1 } }).claim({ ...timer, pid: 2 }, 0)).toBeUndefined();
  expect(announced({ a: timer }).claim({ ...timer, name: "note" }, 0)).toBeUndefined();
});

test("an announcement serves one call, for a while, in a conversation that goes on", () => {
  const calls = announced({ a: timer, ended: timer });
  calls.forget("ended");
  expect(calls.claim(timer, HOUR)).toBeUndefined();
  expect(calls.claim(timer, 0)).toBe("a");
  expect(calls.claim(timer, 0)).toBeUndefined();
});
