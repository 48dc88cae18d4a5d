import { execFileSync } from "node:child_process";
import { setTimeout as delay } from "node:timers/promises";
import { packagePath, selfCommand } from "../src/system/self.ts";
import { ScratchHome } from "../test/support/scratch-home.ts";
import { type Figure, median, millisecondsOf } from "./figure.ts";
import { installed } from "./programs.ts";

const RUNS = 21;
const TODOS = 10;

export default async function measure(): Promise<Figure[]> {
  const box = new ScratchHome();
  const run = ([program = "", ...args]: string[]) => execFileSync(program, args, { cwd: box.project, env: box.env });

  /** Times the command and a bare Node in alternation. */
  async function race(name: string, argv: string[], atMost?: number, prepare?: () => unknown): Promise<Figure> {
    const [work, bare]: [number[], number[]] = [[], []];
    for (let round = 0; round < RUNS; round++) {
      await prepare?.();
      bare.push(await millisecondsOf(() => run([process.execPath, "-e", "0"])));
      work.push(await millisecondsOf(() => run(argv)));
    }
    const baseline = { name: "node -e 0", value: median(bare) };
    return { name, unit: "ms", value: median(work), baseline, target: atMost === undefined ? undefined : { atMost } };
  }
  async function addTodos(count: number): Promise<void> {
    for (let item = 0; item < count; item++) await box.client().call("todo.add", { text: `Write part ${item}` });
  }

  try {
    const identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com"];
    for (const args of [
      ["init", "-q"],
      ["add", "."],
      ["commit", "-qm", "Start"],
    ])
      run(["git", ...identity, ...args]);
    await addTodos(TODOS);
    await box.client().call("reminders.add", { words: ["1s", "Tea"] });
    const soon = AbortSignal.timeout(5000);
    const curl = ["curl", "-qsfm1", "--unix-socket", box.paths.socket, "--data-raw", box.project];
    const source = 'source "$0"; tactful_statusline';
    const zsh = [installed("shells/bin/zsh"), "-fc", source, packagePath("share", "statusline.zsh")];
    // A status line fails silently, and a failure would be fast.
    while (run(zsh).length === 0) await delay(100, undefined, { signal: soon });
    const figures = [
      await race("--help", selfCommand("--help"), 2),
      await race("statusline", selfCommand("statusline"), 1.4),
      await race("statusline by zsh, with the start of zsh", zsh, 0.25),
      await race("statusline by curl", [...curl, "http://localhost/v1/statusline"]),
      await race("curl, doing nothing", ["curl", "-qV"]),
      await race("inbox", selfCommand("inbox"), 2),
      await race(`todo list, ${TODOS} items`, selfCommand("todo", "list"), 2),
      await race("bare tactful", selfCommand(), 3),
      await race("bare tactful, starting the daemon", selfCommand(), 10, () => run(selfCommand("daemon", "stop"))),
    ];
    await addTodos(9 * TODOS);
    return [...figures, await race(`todo list, ${10 * TODOS} items`, selfCommand("todo", "list"), 2)];
  } finally {
    await box.remove();
  }
}
