import { json } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { Phone, startNtfy } from "../test/live/support/ntfy.ts";
import { ScratchHome } from "../test/support/scratch-home.ts";
import { type Figure, median, millisecondsOf } from "./figure.ts";
import { megabytesAfterIdling } from "./memory.ts";

const SAMPLES = 9;
const BURST = 1000;

export default async function measure(): Promise<Figure[]> {
  const server = await startNtfy("visitor-request-limit-burst: 1000");
  const home = new ScratchHome();
  try {
    home.rule("alarm.md", "---\non: alarm\n---\nSomething has happened.");
    const { subscribe } = await home.json(["channel", "add", "ntfy", server.url, "--answers"]);
    const phone = await new Phone(subscribe).subscribe();
    const client = home.client();
    await client.call("away", {});
    const untilNotice = (cause: () => Promise<unknown>) =>
      millisecondsOf(() =>
        Promise.all([new Promise<void>((resolve) => Object.assign(phone, { onNotice: resolve })), cause()]),
      );
    const post = async (route: string, body: object) =>
      json(await client.post(`/agents/${route}`, JSON.stringify(body)));
    const agent = {
      host: "pi",
      session: "bench",
      cwd: home.project,
      abilities: { wake: true },
      details: { resends: true },
    };
    const report = (signal: object) => post("report", { report: { ...agent, signal } });

    const [bare, pushed, answered, allowed] = [[], [], [], []];
    for (let sample = 0; sample < SAMPLES; sample++) {
      bare.push(
        await untilNotice(() => fetch(subscribe, { method: "POST", headers: { title: "Bare" }, body: "Bare" })),
      );
      await report({ type: "prompt", text: `Task ${sample}` });
      const question = { name: "ask", input: { question: `Question ${sample}?` }, conversation: "pi:bench" };
      pushed.push(await untilNotice(() => post("call", question)));
      const code = /the code (\w+)/.exec(phone.received.at(-1).message)[1];
      await report({ type: "stop", reply: "Asked." });
      const woken = post("next", { conversation: "pi:bench" });
      // A wake waits out the moment in which a stop can still turn out an interrupt.
      await delay(3000);
      answered.push(await millisecondsOf(() => Promise.all([woken, phone.type(`${code} Yes`)])));
      await report({ type: "prompt", text: (await woken).message });
      const name = { conversation: "pi:bench", request: `r${sample}` };
      const request = { type: "permission", tool: "bash", command: "make", request: name.request, answerable: true };
      await untilNotice(() => report(request));
      const given = post("answer", name);
      allowed.push(await millisecondsOf(() => Promise.all([given, phone.press(phone.received.at(-1), "Allow")])));
      await post("answered", name);
      await report({ type: "stop", reply: "Done." });
      // Notices that follow each other closely are spaced out.
      await delay(3000);
    }
    const [memory] = await megabytesAfterIdling([(await client.call("ping", {})).pid]);

    const before = phone.received.length;
    const due = Date.now() + 45_000;
    for (let count = 0; count < BURST; count++) {
      const seconds = Math.max(1, Math.round((due - Date.now()) / 1000));
      await client.call("reminders.add", { words: [`${seconds}s`, `Item ${count}`] });
    }
    await delay(Math.max(0, due - Date.now()) + 40_000);
    const beyond = (samples: number[]) => ({
      unit: "ms",
      value: median(samples) - median(bare),
      target: { atMost: 250 },
    });
    return [
      { name: "A bare round trip through ntfy", unit: "ms", value: median(bare) },
      { name: "From an agent's question to its notice, beyond that", ...beyond(pushed) },
      { name: "From a reply to the host's wake, beyond that", ...beyond(answered) },
      { name: "From Allow to the host's adapter, beyond that", ...beyond(allowed) },
      {
        name: `Pushes for ${BURST} nudges at once`,
        unit: "pushes",
        value: phone.received.length - before,
        target: { atMost: 5 },
      },
      {
        name: "Memory after two idle minutes, listening for answers",
        unit: "MB",
        value: memory,
        target: { atMost: 90 },
      },
    ];
  } finally {
    await home.remove();
    await server.stop();
  }
}
