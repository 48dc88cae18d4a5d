import { expect, it } from "vitest";
import { gistOf, tellingEnd } from "./output.ts";
import { readPromptLine } from "./prompt-line.ts";

it.each([
  [
    'tactful goal Fix it --until "npm test -- --todos" --tries=3',
    { text: "Fix it", until: "npm test -- --todos", tries: "3" },
  ],
  [
    "/tactful goal --until npm test && npm run lint --for 1h",
    { text: "", until: "npm test && npm run lint", for: "1h" },
  ],
  ['!tactful goal --until \'grep -q "a b" f\' "Mend it"', { text: "Mend it", until: 'grep -q "a b" f' }],
  ["Tactful goal it's late --todos\r\nThe rest --until rm x", { text: "it's late", todos: true }],
  ["tactful goal Mend it —until make —tries 2", { text: "Mend it", until: "make", tries: "2" }],
  ["tactful goal Mend it --untill make", { text: "Mend it --untill make" }],
  ["tactful goal Mend it", { text: "Mend it" }],
  ["/goal --until “make check”", { text: "", until: "make check" }],
])("reads the prompt %j", (prompt, input) => {
  expect(readPromptLine(prompt)).toEqual({ verb: "set", input });
});

it.each([
  "tactful goal does not work, why?",
  "/goal make the tests pass",
  "Run tactful goal --until true",
  "tactful goals --todos",
  "tactful goal\n--until true",
])("takes %j for no command", (prompt) => {
  expect(readPromptLine(prompt)).toBeUndefined();
});

it("keeps a failure that later output has pushed away, and drops colours and progress bars", () => {
  const passes = Array.from({ length: 500 }, (_, index) => `ok ${index} - works`);
  const output = ["\u001b[31mnot ok 7 - parses\u001b[0m", ...passes, "10%\r100%", "# fail 1", "npm error code 1"];
  const lines = tellingEnd(output.join("\r\n")).split("\n");
  expect([...lines.slice(0, 2), ...lines.slice(-2)]).toEqual(["| not ok 7 - parses", "| …", "| 100%", "| # fail 1"]);
  expect(lines.join("\n").length).toBeLessThan(3300);
});

it("tells runs apart by their counts, and not by their timings", () => {
  const run = (failed: number, time: number) =>
    gistOf(`${failed} failed in 0.${time}s\nStart at 10:0${time}:00\n# duration_ms 1${time}.5`);
  expect(run(2, 1)).toEqual(run(2, 7));
  expect(run(2, 1)).not.toEqual(run(1, 1));
});
