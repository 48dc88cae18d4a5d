import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { addressOf } from "../src/hosts/address.ts";
import { nodeLink } from "../src/hosts/node-link.ts";
import { openStore } from "../src/store/index.ts";
import { preparePrivateFolders } from "../src/system/paths.ts";
import { ScratchHome } from "../test/support/scratch-home.ts";
import { type Figure, median, millisecondsOf } from "./figure.ts";

const PROJECTS = 200;
const HOOK_EVERY = 20;

/** Watched repositories, each with work that has long been uncommitted. They all fall due as the daemon starts. */
function watchRepositories(home: ScratchHome): void {
  const git = (...args: string[]) =>
    execFileSync("git", ["-c", "user.name=Bench", "-c", "user.email=bench@example.com", ...args], {
      cwd: home.project,
      env: home.env,
    });
  for (const args of [
    ["init", "-q"],
    ["add", "."],
    ["commit", "-qm", "Begin"],
  ])
    git(...args);
  home.write("project/package.json", '{"name":"changed"}');
  home.config('desktop_notifications = false\n[git]\ncommit_after = "0s"');
  const watched = Array.from({ length: PROJECTS }, (_, index) => join(home.root, `project-${index}`));
  for (const project of watched) cpSync(home.project, project, { recursive: true });
  preparePrivateFolders(home.paths);
  const store = openStore(home.paths.database);
  store.controls.set({ watched });
  store.close();
}

export default async function measure(): Promise<Figure[]> {
  const home = new ScratchHome();
  try {
    watchRepositories(home);
    const [link, client] = [nodeLink(addressOf(home.paths, "pi")), home.client(home.root)];
    let calls = 0;
    const hook = async (): Promise<number> => {
      await delay(HOOK_EVERY);
      const signal = {
        type: "tool.finished",
        tool: "read",
        call: `c${++calls}`,
        ok: true,
        takesContext: true,
      } as const;
      return millisecondsOf(() => link.report({ host: "pi", session: "storm", cwd: home.root, signal }));
    };
    await client.call("ping", {});
    const began = performance.now();
    const storm: number[] = [];
    while (storm.length % 25 !== 0 || (await client.call("status", {})).inbox < PROJECTS) storm.push(await hook());
    const seconds = (performance.now() - began) / 1000;
    await client.call("underWay", {});
    const quiet: number[] = [];
    while (quiet.length < 100) quiet.push(await hook());
    return [
      {
        name: `The slowest of ${storm.length} hooks while ${PROJECTS} projects are checked, beyond a quiet one`,
        unit: "ms",
        value: Math.max(...storm) - median(quiet),
        target: { atMost: 100 },
      },
      { name: "Checking them all", unit: "s", value: seconds },
    ];
  } finally {
    await home.remove();
  }
}
