import { describe, expect, it } from "vitest";
import { readEnding } from "./index.ts";

const REPLIES = {
  blocked: [
    "Awaiting your approval before I run it.",
    "The migration is written. Waiting for your go-ahead.",
    "I need the staging token from you.",
    "I can't continue without access to the bucket.",
    "Please confirm that the old table can go.",
    "Run `gcloud auth login`, and let me know when that is done.",
    "Once you have added the key, I'll rerun the deploy.",
    'Reply "yes" and I\'ll apply it.',
    "Run the script on the server and paste the output here.",
    "Let me know which you prefer.",
    "Let me know if you'd like me to proceed.",
    "If this looks good, I'll start on the parser.",
    "Shall I go on?",
    "The token has expired. Please run `gh auth login` and then I'll retry.",
    "To continue, I need:\n- the bucket name\n- the region",
    "Do you want me to use Redis or Postgres for this?",
    "## Proposed changes\n- Split it\n- Rename it\n\nWould you like me to implement this?",
    "I'll hold off until you decide.",
    "Which one?\n\n1. Postgres\n2. SQLite",
    "A or B?\n\nEither works, but A is simpler.",
    "Shall I drop it?\n\n```sql\nDROP TABLE x;\n```\nThis cannot be undone.",
    "Is that right?\n\n[thread:login]",
    "I fixed the typo. Could you send me the failing request?",
    "I added the column. Which default should old rows get?",
    "Here is my plan:\n1. Split the module\n2. Move the tests\n\nWant me to start?",
    "The cache is never cleared. Would you like me to:\n1. Clear it on write\n2. Drop it",
    "A few questions first:\n\n1. Is the API public?\n2. Must it work offline?",
    "Should the limit apply to each user or to each team? It changes the schema.",
    "This deletes 40 branches. OK to run it? (y/n)",
    "The schema would have three tables.\r\n\r\nDoes that look right?\r\n",
    "What is the name of the cluster? 🙂",
    "Did you mean:\n1. The staging cluster\n2. The test cluster\n3. Something else?",
    "**One question:** should a refund be:\n\nA) A new row\nB) An update\nC) Something else?",
    "Should a draft be:\n1. Removed after a day\n2. Kept for good",
    "The branch has no such file. Did somebody revert that commit?",
    "I've written the design note. Should I now start implementing it?",
    "Es gibt zwei Wege. Welchen soll ich nehmen?",
    "J'attends votre confirmation avant de lancer la migration.",
    "¿Cuál prefieres?",
    "Жду подтверждения.",
    "请确认是否删除这些文件。",
    "続けますか？",
    "Welke database moet ik gebruiken?",
  ],
  offer: [
    "Done. Want me to also update the docs?",
    "Done with A.\n\n**Should I also do B?**",
    "The tests pass.\n\nShall I push?",
    "The fix is in place. Can you verify that it works now?",
    "Want me to push? I can wait.",
    "The leak comes from the listener. Want me to open an issue for it?",
    "Fixed. Is there anything else you need?",
    "Hello! How can I help you today?",
    "All three are merged. What would you like to work on next?",
    "That is why the lock is held twice. Does that make sense?",
    "I've updated the layout. Does this look better?",
    "Implemented the retry. Would you like me to:\n- add a metric\n- write a changelog entry",
    "It is committed. Let me know if you'd like me to open a pull request.",
    "If you want, I can add an index later.",
    "I couldn't run the browser tests here.\n\nIf you'd like, next I can wire them into CI.",
    "The flag is gone. I can drop the old table too, if that helps.",
    "Renamed. Happy to split it into two commits.",
    "Want me to add paging? It would show:\n- twenty rows\n- a link to the next",
    "Would you like me to change the rest to use the helper, or is this enough?",
    "Fertig. Soll ich auch die Doku anpassen?",
    "C'est fait. Voulez-vous que j'ajoute un test ?",
    "Listo. ¿Quieres que haga el commit?",
    "已完成。需要我更新文档吗？",
  ],
  done: [
    "",
    "Done.",
    `${"[[a] ".repeat(100)}were the links.`,
    "## What changed?\n\nThe parser.",
    "Was it the port?\nYes.\nI changed it.\nAll tests pass.",
    "Why did it fail? The port was taken.\n\nIt is fixed now.",
    "I used `a ? b : c` here.",
    "See https://example.com/?q=1 for more.",
    "Here it is:\n```\nok?\n```",
    "It was cut off:\n```js\nask('Shall I go on?')\n// or should I stop?",
    "All green. Let me know if you need anything else.",
    'The dialog now says "Do you want to save your changes?"',
    "You asked:\n> Can you make it faster?\n\nIt is twice as fast.",
    "If it still fails, please send me the log.",
    "The job now pauses while it is waiting for the lock.",
    "Checked:\n- Does it build? Yes.\n- Is it documented? Yes.",
    "Should we worry? No, it is harmless.",
    "The form is now waiting for your input.",
    "Copy the token and paste it into the settings.",
    "Sample prompts:\n- What can I cook with eggs?\n- How do I make rice?",
    "If you want to see it, run `npm start`.",
    "Happy to help!",
    "I can see why it failed: the port was taken.",
  ],
};

describe.each(Object.entries(REPLIES))("is %s", (kind, replies) => {
  it.each(replies)("%j", (reply) => {
    const ending = readEnding(reply);
    expect(ending.kind).toBe(kind);
    expect(ending.question === undefined).toBe(kind === "done");
  });
});

it.each([
  ["Done. Want me to also update the docs?", "Want me to also update the docs?"],
  ["It leaks. Want me to:\n1. Close it?\n2. Or pool it?", "Want me to:\n1. Close it?\n2. Or pool it?"],
  [
    "Two ways:\n\n1. Postgres\n2. SQLite\n\nI lean to 2.\n\n**Which do you prefer?**",
    "Which do you prefer?\n1. Postgres\n2. SQLite",
  ],
  [
    "### Option A: Rebase\nClean.\n\n### Option B: Merge\nSafe.\n\nI would merge. Thoughts?",
    "I would merge. Thoughts?\nOption A: Rebase\nOption B: Merge",
  ],
  ["I read it. Two questions:\n1. Is it public?\n2. Who owns it?", "Two questions:\n1. Is it public?\n2. Who owns it?"],
  ["It drops `users`. Awaiting your approval.", "It drops `users`. Awaiting your approval."],
])("gives the whole question of %j", (reply, question) => {
  expect(readEnding(reply).question).toBe(question);
});

it("finds the question after a huge reply whose tail begins inside code", () => {
  const reply = `\`\`\`ts\n${"const a = b ? c : d;\n".repeat(200_000)}\`\`\`\n\nShall I go on?`;
  expect(readEnding(reply)).toEqual({ kind: "blocked", question: "Shall I go on?" });
});
