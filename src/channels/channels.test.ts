import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { engineSettings } from "../core/settings.ts";
import { openStore } from "../store/index.ts";
import { createTimeline } from "../testing/index.ts";
import { Channels } from "./index.ts";

const news = { name: "news", on: "news", check: ({ event }) => event.data };

/** A machine whose only programs are these scripts. Each logs its arguments, one to a line. */
function machine(programs: Record<string, string>, { platform = "linux", env = {} } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "channels-"));
  for (const [name, script] of Object.entries(programs))
    writeFileSync(join(folder, name), `#!/bin/sh\nprintf '%s\\n' "$@" >> "$0.log"\n${script}`, { mode: 0o755 });
  const [store, settings] = [openStore(), engineSettings.parse({})];
  const channels = new Channels({
    ...{ store, platform, stateFolder: folder, log: () => {}, isInEditor: () => false, settings: () => settings },
    clock: { now: () => timeline.clock.now() },
    engine: () => timeline.engine,
    session: () => ({ PATH: folder, ...env }),
  });
  const timeline = createTimeline({ rules: [news], store, outreach: channels });
  channels.start();
  onTestFinished(() => timeline.close().finally(() => rmSync(folder, { recursive: true })));
  return {
    ...{ timeline, whereabouts: channels.whereabouts },
    argsOf: (name: string) =>
      existsSync(join(folder, `${name}.log`)) ? readFileSync(join(folder, `${name}.log`), "utf8") : "",
    async tell(text: string, finding = {}) {
      await timeline.emit("news", { data: { text, ...finding } });
      await timeline.advance("1s");
      return timeline.why("news")[0];
    },
  };
}

describe("the desktop", () => {
  it("on Linux is known to show a note, takes its click, and closes it once it is settled", async () => {
    const { timeline, tell, argsOf } = machine({ "notify-send": "echo 7; echo default", gdbus: "", goto: "" });
    const jump = { id: "jump", label: "Go", harmless: true, argv: ["goto", "pane"], cwd: "/" };
    await tell("-a <b> \\n", { actions: [jump] });
    await expect.poll(() => argsOf("goto")).toBe("pane\n");
    expect(timeline.why("news")).toContainEqual(expect.objectContaining({ outcome: "interrupted" }));
    expect(argsOf("notify-send")).toContain("--\nnews · project\n-a &lt;b&gt; \\\\n\n");
    await timeline.dismiss("1");
    await timeline.advance("1s");
    expect(argsOf("gdbus")).toMatch(/CloseNotification\n7\n$/);
  });

  it.each([
    [
      "an old notify-send",
      { "notify-send": '[ "$2" = -- ] || { echo "Unknown option $2" >&2; exit 1; }' },
      {},
      "interrupted",
    ],
    ["no notification server", { "notify-send": "echo no server >&2; exit 1" }, {}, "held"],
    ["no notify-send", {}, {}, "held"],
    ["macOS", { osascript: "" }, { platform: "darwin" }, "sent"],
    ["WSL", { "powershell.exe": "" }, { env: { WSL_DISTRO_NAME: "Debian" } }, "sent"],
    ["SSH to a machine with a screen", { "notify-send": "" }, { env: { SSH_CONNECTION: "yes" } }, "sent"],
    ["SSH whose terminal is gone", {}, { env: { SSH_CONNECTION: "yes", SSH_TTY: "/dev/null" } }, "held"],
  ])("with %s says what it knows", async (_, programs, system, outcome) => {
    expect(await machine(programs, system).tell("Tea")).toMatchObject({ outcome });
  });

  it("gives PowerShell no text that it could read as code", async () => {
    const { tell, argsOf } = machine({ "powershell.exe": "" }, { env: { WSL_DISTRO_NAME: "Debian" } });
    await tell("’; $(calc) '");
    const script = Buffer.from(argsOf("powershell.exe").trim().split("\n").at(-1), "base64").toString("utf16le");
    expect(script).toContain(Buffer.from("’; $(calc) '").toString("base64"));
    expect(script).not.toContain("calc");
  });
});

describe("presence", () => {
  const START = Number(new Date(2026, 0, 5, 9));
  const client = (pane: string, ago: number, flags = "attached,focused") =>
    `echo "${pane} ${START / 1000 - ago} ${flags} /dev/pts/9"`;

  async function presence(programs: Record<string, string>, system?: object, after = "0s") {
    const { timeline, whereabouts } = machine(programs, system);
    const agent = timeline.agent({ details: { tmux: { socket: "/socket", pane: "%1" } } });
    await agent.prompt("Go");
    await timeline.advance(after);
    const [{ lookingUntil = 0, lastSignAt, gone = false }] = await whereabouts.presenceFor(
      [{ conversation: agent.id, project: null }],
      true,
    );
    return {
      looking: lookingUntil > timeline.clock.now(),
      silentFor: (timeline.clock.now() - lastSignAt) / 1000,
      gone,
    };
  }

  it.each([
    ["a key in its pane", client("%1", 0), "50s", true],
    ["its pane in front, and no key", client("%1", 0), "70s", false],
    ["a key in another pane", client("%2", 0), "0s", false],
    ["its pane in a window that lost focus", client("%1", 0, "attached,UTF-8"), "0s", false],
    ["a prompt just now", "exit 1", "5s", true],
    ["a prompt a while ago", "exit 1", "15s", false],
  ])("with %s", async (_, tmux, after, looking) => {
    expect(await presence({ tmux }, {}, after)).toMatchObject({ looking });
  });

  const [X11, WAYLAND] = [{ DISPLAY: ":0" }, { DISPLAY: ":0", WAYLAND_DISPLAY: "wayland-0" }];
  it.each([
    ["GNOME", { gdbus: "echo '(uint64 4000,)'" }, { env: WAYLAND }, { silentFor: 4, gone: false }],
    ["X11", { xprintidle: "echo 4000" }, { env: X11 }, { silentFor: 4 }],
    ["another Wayland desktop", { xprintidle: "echo 4000" }, { env: WAYLAND }, { silentFor: 600 }],
    ["a locked screen", { xprintidle: "echo 10", loginctl: "echo LockedHint=yes" }, { env: X11 }, { gone: true }],
    ["SSH", { loginctl: "echo LockedHint=yes" }, { env: { ...X11, SSH_CONNECTION: "yes" } }, { gone: false }],
    ["macOS", { ioreg: `echo '  "HIDIdleTime" = 4000000000'` }, { platform: "darwin" }, { silentFor: 4, gone: false }],
    ["macOS, locked", { ioreg: `echo '  "IOConsoleLocked" = Yes'` }, { platform: "darwin" }, { gone: true }],
  ])("on %s", async (_, programs, system, expected) => {
    expect(await presence(programs, system, "10m")).toMatchObject(expected);
  });

  it("is overruled by away, until its time is up", async () => {
    const { timeline, whereabouts } = machine({});
    await whereabouts.leave(60_000);
    whereabouts.noteInput(timeline.clock.now());
    const isGone = async () => (await whereabouts.presenceFor([{ project: null }], true))[0].gone;
    expect(await isGone()).toBe(true);
    await timeline.advance("61s");
    expect(await isGone()).toBeFalsy();
  });
});
