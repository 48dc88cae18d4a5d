import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { confirmShift, newTopicState, observePrompt, observeReply, type TopicState, thresholdsFor } from "./index.ts";

function talk(exchanges: string[][], from = newTopicState()): TopicState {
  return exchanges.reduce((state, [prompt, reply]) => observeReply(observePrompt(state, prompt).state, reply), from);
}

const LOGIN = [
  [
    "Add retry logic to the login client when the auth server times out",
    "I added three retries with backoff to loginClient.ts.",
  ],
  [
    "Make the backoff exponential with some jitter",
    "Done. The login retries now wait 200, 400 and 800 ms, plus jitter.",
  ],
  ["Don't retry when the server answers 401", "A 401 from the auth server now fails the login at once, with no retry."],
];
const login = talk(LOGIN);
const judge = (text: string, state = login) => observePrompt(state, text).judgement;

describe("never a shift", () => {
  test.each([
    ["short", "ok"],
    ["short", "deploy kubernetes ingress controller"],
    ["short", "好的，继续"],
    ["short", "ありがとう"],
    ["short", ""],
    ["connects", "How does that relate to the Stripe billing webhooks and invoices?"],
    ["connects", "Would the same approach work for our Kafka consumers in the warehouse?"],
    ["connects", "Does the backoff affect the mobile checkout funnel or analytics dashboards?"],
    ["connects", "Interesting. And how would this compare with a circuit breaker in Envoy?"],
    ["connects", "这个和支付系统的账单有什么关系？"],
    [
      "pasted-error",
      "TypeError: Cannot read properties of undefined (reading 'map')\n    at render (/app/Grid.tsx:14:9)",
    ],
    ["pasted-error", 'Traceback (most recent call last):\n  File "etl.py", line 3, in <module>\nKeyError: "region"'],
    ["pasted-error", "error[E0382]: borrow of moved value: `canvas` in module painter"],
    ["pasted-error", "npm ERR! code ERESOLVE unable to resolve dependency tree for webpack"],
    ["pasted-error", "I get this now:\r\npanic: runtime fault, index out of range in goroutine 7"],
    ["pasted-error", "FAIL src/cart.spec.ts > totals > rounds currency amounts"],
    ["pasted-error", "java.lang.NullPointerException\n\tat com.shop.Cart.total(Cart.java:41)"],
    ["pasted-error", 'ERROR:  relation "invoices" does not exist at character 15'],
    ["pasted-error", "bash: ./deploy.sh: Permission denied while starting container"],
    ["pasted-error", "HTTP 502 Bad Gateway nginx upstream prematurely closed connection"],
    ["pasted-error", "make: *** [Makefile:41: firmware.elf] Error 2"],
    ["pasted-error", "psycopg2.errors.UniqueViolation: duplicate key value violates constraint"],
    ["pasted-error", "Error response from daemon: pull access denied for acme/worker"],
    ["connects", "Could we reuse the backoff in the Terraform provisioning scripts?"],
    ["connects", "How does the Salesforce sync interact with it?"],
    ["commit", "git add everything, commit, and push upstream"],
    ["commit", "この変更をコミットしてプッシュしてください"],
    ["tests-or-docs", "给刚才的修改补充单元测试和文档"],
    ["tests-or-docs", "Add tests for loginClient.ts in auth.spec.ts"],
    ["tests-or-docs", "Put a note in docs/operations/runbook.md and update CHANGELOG.md"],
    ["tests-or-docs", "We should have a regression test so nobody breaks anything"],
    ["commit", "commit this and push to origin please"],
    ["commit", "Great, now please commit these changes with a descriptive conventional message"],
    ["commit", "That's a relief. Open a pull request against the staging branch"],
    ["tests-or-docs", "Now write unit tests for it, covering boundary conditions and flaky networks"],
    ["tests-or-docs", "Please update the README and the changelog"],
    ["tests-or-docs", "Add integration tests covering the happy path and edge cases"],
    ["tests-or-docs", "Can you document the retry behaviour for operators?"],
  ])("%s: %j", (guard, text) => {
    expect(judge(text)).toMatchObject({ guard, confidence: 0 });
  });

  test.each([
    "Push notifications for the Android shopping app need a design",
    "Commit messages should be linted by a husky hook",
    "Write tests for the invoice PDF exporter in the billing service",
    "How does Postgres vacuum affect replication lag on replicas?",
    "Add a test that confirms export_ledger rounds currencies correctly",
    "Which charting library is the one that works best with Svelte?",
    "How do I connect a Bluetooth keyboard to a Raspberry Pi so it pairs at boot?",
    "Design an error page for the marketing site with a cartoon",
  ])("a look-alike is judged as usual: %j", (text) => {
    expect(judge(text).guard).toBeUndefined();
    expect(judge(text).confidence).toBeGreaterThanOrEqual(0.4);
  });

  test("a first prompt, even with a cue", () => {
    expect(judge("New topic: plan a trip to Lisbon", newTopicState()).confidence).toBe(0);
  });
});

describe("cues", () => {
  test.each([
    "New topic: how do I export invoices as CSV?",
    "new topic",
    "NEW TOPIC - billing",
    "**New topic** billing exports",
    "[new task] resize the avatars",
    "new topic how do I rotate logs",
    "Different task: write tests for this parser",
    "Thanks, that works. Different task now. The footer overlaps the menu.",
    "OK, let's switch to a different task: the nightly import is slow",
    "Let's move on to something else. I need a Dockerfile.",
    "Switching gears, can you look at the CSS grid?",
    "Changing the subject: what is a monad?",
    "On a completely different note, the invoices are late",
    "Unrelated: the logo is blurry on retina screens",
    "Forget all that. Build me a CLI for recipes.",
    "Looks good\r\n\r\nNew topic: dark mode",
    "I’d like to start a new task: dark mode",
    "换个话题，帮我写一个排序算法",
    "話は変わりますが、請求書の出力を直したい",
    "[thread:api] New topic: logging",
    "Let's switch topics and talk about Docker networking",
    "Let's start a new topic about database indexes",
    "Different task (1/3): audit log requirements",
    "New subject: what is a monad?",
    "New topic:\n\nBuild an audit log viewer",
    "Nuevo tema: exportar las facturas",
  ])("outright: %j", (text) => {
    expect(judge(text).cue).toBe("outright");
    expect(judge(text).confidence).toBeGreaterThanOrEqual(0.75);
  });

  test.each([
    'Log "New topic: retries" whenever the login client retries',
    "Log `new topic:` whenever the login client retries",
    "The login log says 'different task. retrying' on each retry",
    "> New topic: billing\nwhy does the login retry print that?",
    "The login retry prints\n```\nNew topic: auth\n```",
    "Change the login retry message to:\nNew topic",
    "The login retry menu lists:\nHome\nNew topic\nSettings",
    "Publish failed login retries to a new topic, then alert on them",
    "New topic creation fails when the login retries run out",
    "Run each login retry in a different task so the client stays responsive",
    "Create a new task for each login retry",
    "Start a new task for each login retry",
    "This is not a new topic, the login retries still fail",
    "Don't change the subject, fix the login backoff",
    "The login failure seems... unrelated?",
    "The login retry test fails. Unrelated changes should be reverted.",
  ])("no cue: %j", (text) => {
    expect(judge(text).cue).toBe("none");
    expect(judge(text).confidence).toBeLessThan(0.36);
  });

  test.each([
    "Different problem now: the request hangs forever.",
    "This is a separate task, don't do it now.",
    "For a new task, the retry counter should reset to zero.",
    "Forget all that, just use a fixed delay between the retries.",
    "Different question: does the backoff apply to GET too?",
    "New topic? No, I'm still on the retries.",
    "The failure is in lint. Unrelated, so ignore it.",
    "Start a new task, one per login, so they retry in parallel.",
    "New subject: Login retries failed",
  ])("a loose announcement that stays on the topic is only a stock phrase: %j", (text) => {
    expect(judge(text).cue).toBe("stock");
    expect(judge(text).confidence).toBeLessThan(0.75 * 0.9);
  });

  test.each([
    "Unrelated, but what's the tar flag for zstd?",
    "Separate question, how do I list open ports on a Mac?",
    "Quick unrelated question: what is the capital of Australia?",
    "Side question, how do I undo a rebase?",
    "Off topic, but which font renders best in terminals?",
    "Different topic for a second: what port does Redis use?",
    "New topic: check the disk usage, then we'll get back to the retries",
  ])("an aside stays below the auto threshold: %j", (text) => {
    expect(judge(text).cue).toBe("aside");
    expect(judge(text).confidence).toBeGreaterThanOrEqual(0.4);
    expect(judge(text).confidence).toBeLessThan(0.75 * 0.9);
  });

  test.each(["Anyway,", "By the way,", "Speaking of retries,"])("%j is weak evidence", (phrase) => {
    const followUp = judge(`${phrase} cap the login backoff at five seconds`);
    expect(followUp.cue).toBe("stock");
    expect(followUp.confidence).toBeLessThan(0.36);
    expect(judge(`${phrase} thanks`).confidence).toBeLessThan(0.36);
  });

  test.each([
    ["New topic: billing. More details coming.", true],
    ["New topic: billing. I'll paste the schema in my next message", true],
    ["Different task: billing (1/3)", true],
    ["New topic: the schema is as follows:", true],
    ["New topic.", true],
    ["New topic: show more details on the billing page", false],
    ['New topic: add a "more to come" banner', false],
  ])("more is coming in %j: %s", (text, expected) => {
    expect(judge(text).moreComing).toBe(expected);
  });
});

describe("without a cue", () => {
  test.each([
    "What's a good recipe for sourdough bread?",
    "What is the capital of Australia?",
    "Write a haiku about autumn",
    "Why is the sky blue at noon?",
    "Why do cats purr when they are hurt?",
    "How long does it take to boil an egg?",
    "Set up a Terraform module for our S3 buckets with lifecycle policies",
    "The sidebar on the pricing page overlaps the footer in Safari",
    "I need to plan a birthday party for my daughter, and time is short",
    "Write a SQL query that lists monthly revenue by region from the warehouse server",
    "请推荐一些适合周末去的北京旅游景点",
  ])("a plain jump reaches the suggest threshold: %j", (text) => {
    expect(judge(text).confidence).toBeGreaterThanOrEqual(0.4);
  });

  test.each([
    "Cap the backoff at five seconds",
    "Can you make that configurable through an environment variable?",
    "Why did you choose 200 ms as the starting point?",
    "What about 403 and 429 responses?",
    "No, use a monotonic clock instead",
    "It still hangs when I unplug the cable",
    "Also log each failed attempt with its duration",
    "What happens if all three retries fail?",
    "I want a warning logged when the backoff gets jitter",
    "Explain that in simpler terms please",
  ])("a follow-up does not: %j", (text) => {
    expect(judge(text).confidence).toBeLessThan(0.4);
  });

  test("a brief request that names part of the topic is never sure", () => {
    const text = "I want a review of the backoff for race conditions and deadlocks";
    expect(judge(text).confidence).toBeLessThan(0.75 * 0.9);
    expect(judge(text.replace("backoff", "scheduler")).confidence).toBeGreaterThanOrEqual(0.75);
  });

  test("scripts without spaces are compared word by word", () => {
    const chinese = talk([["请给登录接口加上超时重试的逻辑", "已经给登录接口加上了三次重试，超时后会等待。"]]);
    const followUp = judge("把登录重试的次数改成五次", chinese);
    expect(followUp.guard).toBeUndefined();
    expect(followUp.confidence).toBeLessThan(0.4);
    expect(judge("请推荐一些适合周末去的北京旅游景点", chinese).confidence).toBeGreaterThanOrEqual(0.4);
  });

  test("Japanese grammar is no common ground", () => {
    const japanese = talk([["画像のアップロードが失敗する原因を調べてください。", "上限を変更しました。"]]);
    expect(judge("京都で紅葉がきれいなお寺を教えてください。", japanese).confidence).toBeGreaterThanOrEqual(0.4);
  });

  test("the parts show where the evidence lies", () => {
    const jump = judge("Write a Terraform module for our S3 buckets").parts;
    const followUp = judge("No, it makes the login backoff too long").parts;
    expect(Math.min(jump.lexical, jump.semantic)).toBeGreaterThan(0.5);
    expect(Math.max(followUp.lexical, followUp.semantic)).toBeLessThan(0.5);
  });

  test("a long pause raises the confidence", () => {
    const waited = (idleSeconds: number) => observePrompt(login, "Look into the login page's colours", { idleSeconds });
    expect(waited(7200).judgement.confidence).toBeGreaterThan(waited(20).judgement.confidence);
  });
});

describe("the label", () => {
  test("names the topic, through follow-ups and asides", () => {
    expect(login.label).toMatch(/retry|backoff/);
    const later = talk(
      [
        ["ok", "Fine."],
        ["Side question: what is the capital of Australia?", "Canberra."],
      ],
      login,
    );
    expect(later.label).toBe(login.label);
  });

  test.each([
    ["New topic: please export the invoices as CSV files.", "export the invoices as CSV files"],
    ["New topic: dark mode", "work on dark mode"],
    ["New topic: rotate sk-live-4eC39HqLyjWDarjtT1zdp7dc in the billing vault", "rotate in the billing vault"],
    ["换个话题，帮我写一个排序算法", "写一个排序算法"],
  ])("changes at once with a cue: %j", (text, label) => {
    expect(observePrompt(login, text).state.label).toBe(label);
  });

  test("follows a drift within five exchanges", () => {
    const exchange = ["Export the invoices as CSV files", "The invoices are exported as CSV."];
    expect(talk(Array(3).fill(exchange), login).label).toBe("Export the invoices as CSV files");
  });

  test("takes the name that a confirmed shift was given", () => {
    const jumped = observePrompt(login, "Export the invoices as CSV files").state;
    const confirmed = talk(
      [["Do that for the login audit too", "Done."]],
      confirmShift(jumped, "CSV export of invoices"),
    );
    expect(confirmed.label).toBe("CSV export of invoices");
  });
});

test("both thresholds drop by a tenth after 30 exchanges", () => {
  const reached = (count: number) => thresholdsFor(talk(Array(count).fill(LOGIN[0])), { suggest: 0.5, auto: 1 });
  expect(reached(29)).toEqual({ suggest: 0.5, auto: 1 });
  expect(reached(30)).toEqual({ suggest: 0.45, auto: 0.9 });
});

test("the state stays small, survives JSON and holds no words but the label", () => {
  const noise = (seed: number) =>
    Array.from({ length: 600 }, (_, i) => `${(seed * 600 + i).toString(36)}_zebra.ts`).join(" ");
  const state = talk(Array.from({ length: 40 }, (_, i) => [noise(2 * i), noise(2 * i + 1)]));
  expect(JSON.stringify(state).length).toBeLessThan(25_000);
  expect(JSON.stringify({ ...state, label: "" })).not.toContain("zebra");
  expect(judge("Write a haiku about autumn", JSON.parse(JSON.stringify(login)))).toEqual(
    judge("Write a haiku about autumn"),
  );
});

test("the middle of a huge paste is not read", () => {
  const paste = (middle: string) =>
    `New topic: read this log\n${"a line\n".repeat(70_000)}${middle}${"a line\n".repeat(70_000)}`;
  expect(observePrompt(login, paste("login backoff"))).toEqual(observePrompt(login, paste("")));
});

test("any text gives a confidence and parts from 0 to 1, and a label of at most eight words", () => {
  fc.assert(
    fc.property(fc.oneof(fc.string({ unit: "binary" }), fc.lorem({ maxCount: 40 })), (text) => {
      const { judgement, state } = observePrompt(login, text);
      for (const value of [judgement.confidence, ...Object.values(judgement.parts)])
        expect(value >= 0 && value <= 1).toBe(true);
      expect(state.label?.split(" ").length).toBeLessThanOrEqual(8);
    }),
    { seed: 6, numRuns: 200 },
  );
});
