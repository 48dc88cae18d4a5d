import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";
import * as z from "zod";
import { SECOND } from "../../core/duration.ts";
import { clip, printable } from "../../core/text.ts";
import { maskSecrets } from "../../secrets/index.ts";
import { createExec } from "../../system/exec.ts";
import { PushError, type PushKind } from "./kind.ts";
import { oneWay } from "./one-way.ts";

const LONGEST_RUN = 30 * SECOND;

const config = z.object({ argv: z.array(z.string()).min(1), cwd: z.string(), path: z.string().optional() });

/** Runs a program, in the folder and with the `PATH` that it was added with. The JSON is its standard input. */
export const command: PushKind<z.output<typeof config>> = {
  config,
  configure: ({ target: [program = "", ...args], cwd, env }) => ({
    argv: [program.includes("/") ? resolve(cwd, program) : program, ...args],
    cwd,
    path: env.PATH,
  }),
  describe: ({ argv }) => ({ to: basename(argv[0] ?? ""), identity: JSON.stringify(argv), secrets: [] }),
  open: ({ argv, cwd, path }, { around }) =>
    oneWay(async (json, signal) => {
      const env = { ...around.session(), ...(path && { PATH: path }) };
      const exec = createExec({ cwd: existsSync(cwd) ? cwd : "/", env, signal });
      const { code, stderr } = await exec(argv, { input: `${json}\n`, timeout: LONGEST_RUN });
      const said = clip(printable(maskSecrets(stderr.trim())), 200);
      if (code !== 0) throw new PushError(`${basename(argv[0] ?? "")} exited with ${code}${said && `: ${said}`}`);
    }),
};
