import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect } from "vitest";
import { type Lab, LIVE_DIR } from "./lab.ts";
import type { Terminal } from "./terminal.ts";

export const NEOVIMS = ["oldest", "current"] as const;

export const PLUGIN = fileURLToPath(new URL("../../..", import.meta.url));

/** Stands in for a notification plugin and a picker, neither of which holds the editor up. It confirms what is picked. */
const RECORDERS = `
  vim.notify = function(text) table.insert(said, text) end
  vim.ui.input = function(options, answer) answer(options.prompt:match("Type (%d+) to confirm")) end
  vim.ui.select = function(items, options, choose)
    table.insert(menus, { prompt = options.prompt, items = items })
    pick = function(label) choose(label, label and vim.fn.index(items, label) + 1) end
  end`;

export interface NeovimOptions {
  /** The Lua between the braces of `setup{}`. */
  setup?: string;
  /** Lua that runs first. */
  before?: string;
  /** Keeps Neovim's own messages and menu. */
  plain?: boolean;
  args?: string[];
  size?: { columns?: number; rows?: number };
  /** Another copy of the plugin. */
  plugin?: string;
}

/** A real Neovim with the plugin, in a real terminal. */
export class Neovim {
  static #count = 0;
  readonly terminal: Terminal;
  readonly #lab: Lab;
  readonly #program: string;
  readonly #socket: string;

  /** Resolves once it is connected. */
  static async open(lab: Lab, version: (typeof NEOVIMS)[number], options: NeovimOptions = {}) {
    const editor = new Neovim(lab, version, options);
    await editor.connected();
    return editor;
  }

  constructor(lab: Lab, version: (typeof NEOVIMS)[number], options: NeovimOptions = {}) {
    const { setup = "", before = "", plain, args = [], size, plugin = PLUGIN } = options;
    const name = join(lab.root, `nvim-${++Neovim.#count}`);
    this.#lab = lab;
    // Two that start together race to make the log's folder, and the loser logs into the project.
    lab.env.NVIM_LOG_FILE = join(lab.root, "nvim.log");
    this.#program = join(LIVE_DIR, `nvim-${version}/bin/nvim`);
    this.#socket = `${name}.sock`;
    if (!existsSync(this.#program)) throw new Error(`${this.#program} is missing. Run .ci/install-editor ${LIVE_DIR}`);
    lab.write(
      `${name}.lua`,
      `vim.opt.runtimepath:prepend(${JSON.stringify(plugin)})
      said, menus, log = {}, {}, {}
      tactful, actions = require("tactful"), require("tactful.actions")
      ${plain ? "" : RECORDERS}
      ${before}
      tactful.setup({ interrupt_after = 0.3, ${setup} })`,
    );
    const argv = [this.#program, "-u", `${name}.lua`, "-i", "NONE", "-n", "--listen", this.#socket, ...args];
    this.terminal = lab.terminal(argv, lab.env, size);
  }

  async connected() {
    await expect.poll(() => this.get('require("tactful.link").status')).toBe("up");
  }

  /** Runs Lua statements, and gives what they return. */
  async run(code: string) {
    const call = `vim.json.encode({ (function() ${code} end)() })`;
    const expression = `luaeval('${call.replaceAll("'", "''")}')`;
    const args = ["--clean", "--headless", "--server", this.#socket, "--remote-expr", expression];
    return JSON.parse(await this.#lab.exec(this.#program, args))[0];
  }

  get(expression: string) {
    return this.run(`return ${expression}`);
  }

  poll(expression: string) {
    return expect.poll(() => this.get(expression));
  }

  /** Runs an Ex command, and gives the message that answers it. */
  async command(line: string): Promise<string> {
    await this.run(`said = {} vim.cmd([==[${line}]==])`);
    await this.poll("#said").toBeGreaterThan(0);
    return this.get("said[1]");
  }

  /** Types a command line key by key, where `Terminal.type` would paste it into the buffer. */
  type(line: string) {
    this.terminal.press("-l", `${line}\r`);
  }

  /** Presses a key, which makes it the editor that the person is in. */
  async enter() {
    this.terminal.press("Escape");
    await this.poll('require("tactful.state").view.front').toBe(true);
  }

  /** Waits for the recorded menu with this number, counting from one. */
  async menu(number = 1): Promise<{ prompt: string; items: string[] }> {
    await this.poll("#menus").toBe(number);
    return this.get(`menus[${number}]`);
  }

  /** Types the number that Neovim's own prompt asks for. */
  async confirm() {
    await this.terminal.waitFor(/Type \d+ to confirm/);
    this.type(/Type (\d+) to confirm/.exec(this.terminal.screen())?.[1] ?? "");
  }

  /** Without a label, Esc. */
  pick(label?: string) {
    return this.run(`pick(${label === undefined ? "nil" : JSON.stringify(label)})`);
  }
}

export async function tactfulJson(lab: Lab, ...args: string[]) {
  return JSON.parse(await lab.tactful(...args, "--json"));
}

/** Gives the lab a desktop, and returns the way to read its notifications. */
export async function addDesktop(lab: Lab) {
  const log = join(lab.root, "desktop");
  lab.write(log, "");
  lab.write(join(lab.root, "bin/notify-send"), `#!/bin/sh\nprintf '%s\\n' "$*" >> "${log}"\n`);
  await lab.exec("chmod", ["+x", join(lab.root, "bin/notify-send")]);
  return () => lab.exec("cat", [log]);
}

/** A rule that holds while the project has a file named `flag`. Its one action removes that. */
export function addFlagRule(lab: Lab, fields = "") {
  lab.rule(
    "flag.ts",
    `import { existsSync } from "node:fs";
    export default { every: "200ms", ${fields}
      check: ({ root }) => existsSync(root + "/flag") && {
        text: "The flag is up.",
        actions: [{ id: "lower", label: "Lower it", argv: ["rm", "flag"] }],
      },
    };`,
  );
  lab.config('tick_interval = "200ms"');
}
