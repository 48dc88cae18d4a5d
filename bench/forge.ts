import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { Agent, request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { Client } from "../src/client/index.ts";
import { daemonStatus, stopDaemon } from "../src/client/lifecycle.ts";
import { resolvePaths } from "../src/system/paths.ts";
import { FakeForge, signedHeaders, TOKEN } from "../test/support/forge-server.ts";
import { freePort } from "../test/support/free-port.ts";
import { type Figure, median, millisecondsOf } from "./figure.ts";

const ROUND = 1000;
const CRASH_DELIVERIES = 10_000;
const KILLS = 20;

const BARE_SERVER = `
  const db = new (require("libsql"))(process.argv[1]);
  db.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE bodies (body TEXT)");
  const insert = db.prepare("INSERT INTO bodies VALUES (?)");
  require("node:http").createServer((request, response) => {
    const chunks = [];
    request.on("data", (chunk) => chunks.push(chunk)).on("end", () => {
      insert.run([Buffer.concat(chunks).toString()]);
      response.writeHead(202).end();
    });
  }).listen(Number(process.argv[2]), "127.0.0.1", () => console.log("ready"));`;

// A real click on the agent's checklist, so each delivery is also decided and opens a window.
const recording = new URL("../test/fixtures/forge/deliveries/click-comment-of-bot.json", import.meta.url);
const click = JSON.parse(JSON.parse(readFileSync(recording, "utf8")).body);
const agent = new Agent({ keepAlive: true });
let issues = 0;

interface Delivery {
  number: number;
  body: string;
  headers: Record<string, string>;
}

function deliveries(count: number, secret: string): Delivery[] {
  return Array.from({ length: count }, () => {
    const number = ++issues;
    const body = JSON.stringify({ ...click, issue: { ...click.issue, number } });
    return { number, body, headers: signedHeaders("issue_comment", body, secret) };
  });
}

async function send(port: number, { body, headers }: Delivery): Promise<string> {
  const [response] = await once(
    request({ host: "127.0.0.1", port, method: "POST", headers, agent }).end(body),
    "response",
  );
  const answer = await text(response);
  if (response.statusCode !== 202) throw new Error(`${response.statusCode} ${answer}`);
  return answer;
}

async function inParallel(
  senders: number,
  all: Delivery[],
  work: (delivery: Delivery) => Promise<unknown>,
): Promise<void> {
  const queue = all.values();
  const sender = async (): Promise<void> => {
    for (const delivery of queue) await work(delivery);
  };
  await Promise.all(Array.from({ length: senders }, sender));
}

async function perSecond(port: number, senders: number, secret: string): Promise<number> {
  const all = deliveries(ROUND, secret);
  return (ROUND * 1000) / (await millisecondsOf(() => inParallel(senders, all, (each) => send(port, each))));
}

export default async function measure(): Promise<Figure[]> {
  const home = mkdtempSync(join(tmpdir(), "tactful-bench-"));
  const env = { HOME: home, TACTFUL_HOME: join(home, "tactful"), PATH: process.env.PATH ?? "" };
  const paths = resolvePaths(env);
  const [port, barePort] = [await freePort(), await freePort()];
  mkdirSync(env.TACTFUL_HOME, 0o700);
  writeFileSync(join(env.TACTFUL_HOME, "config.toml"), `[forge]\nport = ${port}\nsettle = "1h"\n`);
  const client = new Client({ cwd: home, env });
  const forge = await new FakeForge().start();
  const bare = spawn(process.execPath, ["-e", BARE_SERVER, join(home, "bare.db"), String(barePort)]);

  /** The issue number of each delivery in the log, once none waits to be decided. */
  async function decided(tries = 30): Promise<Map<string, number | undefined>> {
    while ((await client.call("forge.log", { limit: 100 })).some(({ fate }) => fate === "received")) await delay(200);
    const log = await client.call("forge.log", { limit: issues * 2 });
    if (tries > 0 && log.some(({ fate }) => fate === "received")) return delay(1000).then(() => decided(tries - 1));
    return new Map(log.filter(({ fate }) => fate === "settling").map(({ id, number }) => [id, number]));
  }

  async function compare(senders: number, secret: string): Promise<Figure> {
    const ours: number[] = [];
    const theirs: number[] = [];
    for (let round = 0; round < 5; round++) {
      theirs.push(await perSecond(barePort, senders, secret));
      ours.push(await perSecond(port, senders, secret));
      await decided();
    }
    return {
      name: `deliveries acknowledged, ${senders} at a time`,
      unit: "a second",
      value: median(ours),
      baseline: { name: "a bare server that commits each body", value: median(theirs) },
      target: { atLeast: 0.5 },
    };
  }

  async function crash(secret: string): Promise<Figure> {
    const acknowledged: [string, number][] = [];
    const points = new Set<number>();
    while (points.size < KILLS) points.add(1 + Math.floor(Math.random() * CRASH_DELIVERIES));
    let restart: Promise<unknown> | undefined;
    await inParallel(8, deliveries(CRASH_DELIVERIES, secret), async (delivery) => {
      let answer = await send(port, delivery).catch(() => undefined);
      while (answer === undefined) answer = await delay(20).then(() => send(port, delivery).catch(() => undefined));
      acknowledged.push([/\d+/.exec(answer)?.[0] ?? "", delivery.number]);
      if (!points.has(acknowledged.length)) return;
      restart = Promise.resolve(restart).then(async () => {
        const { pid } = daemonStatus(paths);
        if (pid === null) throw new Error("The daemon is not running.");
        process.kill(pid, "SIGKILL");
        while (daemonStatus(paths).running) await delay(5);
        // A dying process gives up its lock before its socket.
        await client.call("forge.list", {}).catch(() => client.call("forge.list", {}));
      });
    });
    await restart;
    const stored = await decided();
    return {
      name: `of ${acknowledged.length} acknowledged deliveries, lost in ${KILLS} kills at random points`,
      unit: "deliveries",
      value: acknowledged.filter(([id, number]) => stored.get(id) !== number).length,
      target: { atMost: 0 },
    };
  }

  try {
    await once(bare.stdout, "data");
    await client.call("forge.add", { url: forge.url, token: TOKEN });
    const { secret } = forge.hooks[0].config;
    return [await compare(1, secret), await compare(8, secret), await crash(secret)];
  } finally {
    bare.kill();
    agent.destroy();
    await stopDaemon(paths);
    forge.stop();
    rmSync(home, { recursive: true, force: true });
  }
}
