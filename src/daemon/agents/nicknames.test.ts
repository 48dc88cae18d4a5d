import { expect, it } from "vitest";
import { findNamed, nameOf } from "../../core/conversation.ts";
import { stage } from "../../features/turns/stage.test-support.ts";
import { freeNickname, namesakesIn, withNickname } from "./nicknames.ts";

const report = { host: "codex", session: "019a4f9a1c", signal: { type: "update" } };
const known = { id: "codex:019a4f9a1c", host: "codex", session: "019a4f9a1c", nickname: "otter" };

it("gives no two live conversations one name, however many there are", () => {
  const taken = new Set();
  for (let count = 0; count < 300; count++) taken.add(freeNickname(`pi:${count}`, taken));
  expect(taken.size).toBe(300);
  expect([...taken].slice(0, 50).join(" ")).toMatch(/^[a-z ]+$/);
});

it("keeps a name over a resume, unless it has been taken", () => {
  const ended = { ...known, endedAt: 1 };
  expect(withNickname(report, known, () => [known])).toBe(report);
  expect(withNickname(report, ended, () => [])).toBe(report);
  expect(withNickname(report, ended, () => [{ nickname: "otter" }]).details.nickname).toMatch(/^(?!otter)[a-z]+$/);
});

it.each(["otter", "Codex:Otter", "codex:4f9a1c", "codex:019a4f9a1c", "codex"])("finds a conversation as %s", (name) => {
  expect(nameOf(findNamed([known, { id: "pi:one", host: "pi", session: "one" }], name))).toBe("codex:otter");
});

it("does not pass on the name of an ended conversation that the inbox still speaks of", async () => {
  const { timeline, agent } = await stage();
  await agent.call("ask", { question: "Which port?" });
  await agent.end();
  expect(namesakesIn(timeline.engine).map(({ id }) => id)).toEqual([agent.id]);
  const ended = { id: "codex:other", endedAt: 1, nickname: freeNickname(known.id, new Set()) };
  expect(withNickname(report, undefined, () => [ended]).details.nickname).not.toBe(ended.nickname);
  expect(withNickname(report, { ...known, endedAt: 1 }, () => [known])).toBe(report);
});
