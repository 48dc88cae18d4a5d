import { expect, test } from "vitest";
import { Sandbox } from "../support/sandbox.ts";

const SUBJECTS = ["login retries", "invoice exports", "avatar uploads", "search ranking", "email digests"];

/** Each dialogue has one follow-up and one shift. */
function dialogues(count: number, from = 0) {
  return Array.from({ length: count }, (_, index) => {
    const id = from + index;
    const [first, second] = [SUBJECTS[id % 5], SUBJECTS[(id + 1) % 5]];
    const turns = [
      { role: "user", text: `Please speed up the ${first} for customer ${id}`, shift: false },
      { role: "assistant", text: `The ${first} are faster now.`, shift: false },
      { role: "user", text: `Why were the ${first} so slow?`, shift: false },
      { role: "assistant", text: "They waited on a lock.", shift: false },
      { role: "user", text: `I want a dashboard for ${second}`, shift: true },
    ];
    return `${JSON.stringify({ id: `d${id}`, repo: `r${id % 3}`, turns })}\n`;
  }).join("");
}

test("topic score prints a line for each user turn after the first, or for every turn", async () => {
  const sandbox = new Sandbox();
  const file = sandbox.write("one.jsonl", dialogues(1));
  const lines = async (...flags: string[]) => {
    const { stdout } = await sandbox.run(["topic", "score", file, ...flags]);
    return stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  };
  const [followUp, shift, ...others] = await lines();
  expect([followUp, shift, others]).toMatchObject([{ id: "d0", turn: 2 }, { id: "d0", turn: 4 }, []]);
  expect(followUp.confidence).toBeLessThan(0.4);
  expect(shift.confidence).toBeGreaterThanOrEqual(0.4);
  expect((await lines("--all-turns")).map(({ turn }) => turn)).toEqual([1, 2, 3, 4]);
});

test("topic eval keeps out-of-fold figures apart from those of the shipped weights", async () => {
  const sandbox = new Sandbox();
  const [large, small] = [sandbox.write("large.jsonl", dialogues(30)), sandbox.write("small.jsonl", dialogues(3))];
  const [report] = await sandbox.json(["topic", "eval", large]);
  expect(report).toMatchObject({
    turns: 60,
    shifts: 30,
    results: [{ weights: "out-of-fold" }, { weights: "shipped" }],
  });
  expect(report.results[0].method).toContain("split by repository");
  expect((await sandbox.run(["topic", "eval", small])).stdout).toMatch(
    /\nshipped +1\.00.*out-of-fold: too few shifts/s,
  );
});

test("topic eval --train says whether the scored dialogues were trained on", async () => {
  const sandbox = new Sandbox();
  const [training, other] = [
    sandbox.write("train.jsonl", dialogues(30)),
    sandbox.write("other.jsonl", dialogues(5, 30)),
  ];
  const reports = await sandbox.json(["topic", "eval", "--train", training, other, training]);
  expect(reports).toMatchObject([
    { results: [{ weights: "retrained", method: expect.stringContaining("none of these"), best: { f1: 1 } }] },
    { results: [{ weights: "retrained", method: expect.stringContaining("30 of these") }] },
  ]);
});

test.each([
  ["score", `${dialogues(1)}{"id": "x"}`, /bad\.jsonl:2: turns/],
  ["eval", '{"id": "x", "turns": [{"role": "user", "text": "hi"}]}', /"shift" label/],
  ["score", "\n", /bad\.jsonl is empty/],
  ["score", undefined, /Cannot read bad\.jsonl/],
])("topic %s names what is wrong with its file (%#)", async (command, content, message) => {
  const sandbox = new Sandbox();
  if (content) sandbox.write("project/bad.jsonl", content);
  expect(await sandbox.run(["topic", command, "bad.jsonl"])).toEqual({
    code: 1,
    stdout: "",
    stderr: expect.stringMatching(message),
  });
});
