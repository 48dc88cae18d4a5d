import { expect, test } from "vitest";
import { asksForTodos } from "./index.ts";

const lines = (text) => text.trim().split(/\n| \| /);

const REQUESTS = lines(`
show todos | status | what's left? | Status? | STATUS!! | todos | todo list | tasks? | progress? | status update please
Show me the todo list | show my to-dos | list the remaining tasks | can you show the task list again? | print the checklist
whats left | What’s left to do? | what is remaining | what remains to be done? | what's still open? | what's next?
ok, what else is left | what do we have left? | what do I still need to do | what have we got left on the list?
what's on my todo list? | what are the open tasks? | which tasks are still pending? | how many items are left?
how much is left? | how far along are we? | where are we? | where are we at with the plan? | where do things stand?
where were we? | how's it going? | how are we doing on the todos? | how's progress? | anything left to do? | any open todos?
are we done yet? | give me a status update | could I get a quick progress report, please? | remind me what's left
tell me where we are | what's the status? | what's the current status of the tasks | let's see the to do list
I'd like to see what's still outstanding | what's done and what's left? | what have you completed so far? | status 🙏
Thanks! Show todos. | Looks good. What's left before we can ship? | Commit that, then show me the todos
Fix the typo and tell me what's left | show todos, then carry on | [thread:login] status | status? I have to leave soon
give me a rundown of what's remaining | what still needs doing? | is there anything else on the list? | remaining tasks
what haven't we done yet? | which ones are left? | what's the state of the todo list? | what's left for this PR?
tests pass now. status? | did we finish everything on the list? | how close are we to done? | any progress? | update me
I've lost track of where we're up to | Back from lunch. I forgot what's left | I can't remember where we left off
not sure what's still open | I don't remember what we were working on | I've completely lost track of the todos
ok, what next? | Great, thanks! What should we do next? | give me a recap | show me the plan | what's the next task?
The build is green. What's next on the list? | That's merged, what's next in the plan?
`);

const OTHER = lines(`
git status fails | add a status column | git status | run git status | what's the status of the deploy? | status code 500
the status is wrong | show status in the header | show the status bar | status: 404 | return the status | $status
add columns: id, status, name | build a todo app | add a todo for the tests | update the todo list | clear the todos
don't show todos | stop showing me the todo list | never show the todo list again | list TODO comments in src
show todos in the sidebar | show todos and their owners in a table | create an endpoint to add and list todos
Build a small API. Add todos. List todos. | what's left in the buffer after the read? | what's left of the logo?
move what's left into utils | delete what's left | do what's next | finish the remaining tasks | where are we calling this?
where are the tests? | the button should say "what's left?" | why does \`show todos\` crash? | progress bar is broken
show progress while uploading | how's it going to handle errors? | what is a todo list? | fix the todos | next | continue
what have you done?! | how are you doing? | thanks | ok | list files | show me the diff | what's open on port 80?
check the status of the pod | tasks.py is broken | what does the status field mean? | show me the list of users | /status
what should the status be? | what does the status do | how is the list updated? | is it open? | how far is it from here
if they ask, what's left, answer nothing | what's left-associative mean? | how much disk space is left? | print status
look at the PR, which is still open | the lock was taken and is still open | What to do | run() is checked but unused
It didn't run. What next? | I pasted the key, what's next? | The login worked... what do I do next? | what's next for Rust?
What should we do next? We could cache it, or shard it. | Find the slow queries. Give me the list.
Give me a recap. Then we'll price the hosting. | I've lost track of where we open the socket | not sure what's wrong
I don't know what to do | I forgot the password | I don't know what to do next | what are we doing wrong?
`);

test.each(REQUESTS)("%s is a request", (prompt) => expect(asksForTodos(prompt)).toBe(true));

test.each(OTHER)("%s is not", (prompt) => expect(asksForTodos(prompt)).toBe(false));

test("code, quotations and bullets are not the person's own words", () => {
  expect(asksForTodos("Why?\n```\nwhat's left?\n```")).toBe(false);
  expect(asksForTodos("She wrote:\n> what's left?\nDraft an answer.")).toBe(false);
  expect(asksForTodos("Commands to build:\n- show my todos\n- add one")).toBe(false);
  expect(asksForTodos("status\nname\nemail")).toBe(false);
  expect(asksForTodos("")).toBe(false);
});

test("a request counts before or after a long paste, and not inside it", () => {
  const paste = "at Object.run (file.js:1:1)\n".repeat(20_000);
  expect(asksForTodos(`${paste}What's left?`)).toBe(true);
  expect(asksForTodos(`What's left?\n${paste}`)).toBe(true);
  expect(asksForTodos(`${paste}What's left?\n${paste}`)).toBe(false);
});

test("the status or the list that follows an order is that order's", () => {
  expect(asksForTodos("Curl the endpoint and show me the status")).toBe(false);
  expect(asksForTodos("Fetch the users, then give me the list.")).toBe(false);
  expect(asksForTodos("Curl the endpoint, then give me a status update")).toBe(true);
  expect(asksForTodos("Thanks, and give me the status")).toBe(true);
});
