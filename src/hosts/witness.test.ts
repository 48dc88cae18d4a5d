import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { hostNamed } from "./index.ts";
import { askHost, readTestimony, withWords } from "./witness.ts";

const LATER = Date.UTC(2030, 0);

function fileOf(rows: string[]) {
  const folder = mkdtempSync(join(tmpdir(), "tactful-witness-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "transcript.jsonl"), `${rows.join("\n")}\n`);
  return join(folder, "transcript.jsonl");
}

describe.each([
  ["claude-code", "[Request interrupted by user]"],
  ["codex", '"turn_aborted"'],
  ["pi", '"aborted"'],
])("a recorded transcript of %s", (host, escMark) => {
  const rows = readFileSync(new URL(`../../test/fixtures/transcripts/${host}-hooked.jsonl`, import.meta.url), "utf8")
    .trim()
    .split("\n");
  const esc = rows.findIndex((row) => row.includes(escMark));
  const prompt = rows.findLastIndex((row, index) => index < esc && row.includes("[do:slow1]"));

  /** Tactful knows of the turn before the one that was interrupted, and the transcript has these rows. */
  function missedWith(count: number, { hasEnded = true, ...known } = {}) {
    const { boundaries } = readTestimony(hostNamed(host).transcript, fileOf(rows.slice(0, prompt)), LATER);
    const turn = { startedAt: boundaries.at(-2).at, outcome: hasEnded ? "completed" : undefined };
    const conversation = { host, session: "s", turn, transcript: fileOf(rows.slice(0, count)), ...known };
    return askHost(conversation, LATER)?.map(({ signal }) => signal.type);
  }

  test("vouches for a conversation in which nothing has happened", () => expect(missedWith(prompt)).toEqual([]));
  test("gives the stop that was missed", () => expect(missedWith(prompt, { hasEnded: false })).toEqual(["stop"]));
  test("gives a prompt and its Esc", () => expect(missedWith(esc + 1)).toEqual(["prompt", "interrupt"]));
  test("cannot tell how a turn without an end went", () => expect(missedWith(prompt + 1)).toBeUndefined());
  test("cannot tell anything when it is empty", () => expect(missedWith(0)).toBeUndefined());

  test("adds only an Esc to the word of an adapter that resends", () => {
    expect(missedWith(0, { resends: true })).toEqual([]);
    expect(missedWith(esc + 1, { resends: true })).toEqual(["interrupt"]);
  });
});

test("a late stop of Gemini CLI gets its reply from the model's last row", () => {
  const transcript = fileOf(['{"type":"gemini","content":"Shall I go on?"}', '{"type":"info","content":"Saved."}']);
  const late = { host: "gemini", session: "s", at: 1, signal: { type: "stop" }, details: { transcript } };
  expect(withWords(late, hostNamed("gemini"), undefined).signal.reply).toBe("Shall I go on?");
});
