import { expect, test } from "vitest";
import { countMentions } from "./mentions.ts";

test.each([
  "@bot",
  "Hello @Bot, look.",
  "Over to you, @bot.",
  "(**@bot**)",
  "请@bot看看",
  "- [ ] ask @bot",
  "> theirs\n\n@bot mine",
  "> [!NOTE]\n> @bot",
  "`code` @bot `code`",
  "<details><summary>More</summary>\n@bot\n</details>",
  "| who |\n|---|\n| @bot |",
])("%j is a mention", (text) => {
  expect(countMentions(text, "bot")).toBe(1);
});

test.each([
  "`@bot`",
  "``a ` @bot``",
  "```\n@bot\n```",
  "    @bot",
  "> @bot",
  "> said\n@bot",
  "> > [!NOTE]\n> > @bot",
  "<!-- @bot -->",
  "<!--\n\n@bot",
  "<code>@bot</code>",
  "<blockquote>\n\n@bot\n\n</blockquote>",
  "me@bot",
  "https://example.test/@bot",
  "[@bot](https://example.test)",
  "@bots",
  "@bot-two",
  "@bot.two",
  "@bot/team",
])("%j is no mention", (text) => {
  expect(countMentions(text, "bot")).toBe(0);
});
