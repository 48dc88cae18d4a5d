import { execFileSync } from "node:child_process";
import {
  appendFileSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import type { Exec } from "../../src/core/helpers.ts";
import { createExec } from "../../src/system/exec.ts";

/** Keeps the developer's own git settings, and those of a hook that runs the tests, out of scratch repositories. */
export const GIT_ENV = {
  PATH: process.env.PATH ?? "",
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_EDITOR: "true",
  LC_ALL: "C",
};

const IDENTITY = "[user]\nname = Test\nemail = test@example.com\n[commit]\ngpgSign = false\n";

/** An empty folder that is removed when the running test ends. */
export function scratchFolder(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "tactful-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

/** A real repository in a scratch folder. Times are milliseconds since the epoch, and default to the real time. */
export class Repo {
  readonly root: string;

  constructor(root: string) {
    this.root = root;
  }

  /** Returns the trimmed output, and throws if git fails. */
  git(...args: string[]): string {
    return this.#run(args);
  }

  /** Runs programs here, as a check would. */
  get exec(): Exec {
    return createExec({ cwd: this.root, env: GIT_ENV });
  }

  path(file: string): string {
    return join(this.root, file);
  }

  read(file: string): string {
    return readFileSync(this.path(file), "utf8");
  }

  /** Every file and folder under `.git`, with the time of its last change. */
  gitFolder(): Record<string, number> {
    const files = [".", ...readdirSync(this.path(".git"), { recursive: true, encoding: "utf8" })];
    return Object.fromEntries(files.map((file) => [file, statSync(this.path(`.git/${file}`)).mtimeMs]));
  }

  write(files: Record<string, string>, at?: number): this {
    for (const [file, text] of Object.entries(files)) {
      mkdirSync(dirname(this.path(file)), { recursive: true });
      writeFileSync(this.path(file), text);
      if (at !== undefined) utimesSync(this.path(file), new Date(at), new Date(at));
    }
    return this;
  }

  /** Writes these files and commits them, with whatever is staged. Returns the commit's id. */
  commit(
    files: Record<string, string> = {},
    { message = "Change", at }: { message?: string; at?: number } = {},
  ): string {
    this.write(files, at);
    this.git("add", "--", ...Object.keys(files));
    const date = new Date(at ?? Date.now()).toISOString();
    this.#run(["commit", "--allow-empty", "-m", message], { GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date });
    return this.git("rev-parse", "HEAD");
  }

  /** Another person's clone of this repository's `origin`. */
  teammate(): Repo {
    const clone = new Repo(scratchFolder());
    clone.git("clone", this.git("remote", "get-url", "origin"), ".");
    return withIdentity(clone);
  }

  /** A linked work tree, made with these arguments to `git worktree add`. */
  worktree(...args: string[]): Repo {
    const root = join(scratchFolder(), "tree");
    this.git("worktree", "add", root, ...args);
    return new Repo(root);
  }

  /** Adds a submodule, with one commit and a remote of its own, and commits it. */
  submodule(path: string, { at }: { at?: number } = {}): Repo {
    const url = repoWithRemote({ at }).git("remote", "get-url", "origin");
    this.git("-c", "protocol.file.allow=always", "submodule", "add", url, path);
    this.commit({}, { message: "Add a submodule", at });
    const submodule = new Repo(this.path(path));
    return withIdentity(submodule, submodule.git("rev-parse", "--absolute-git-dir"));
  }

  #run(args: string[], env: Record<string, string> = {}): string {
    const options = { cwd: this.root, env: { ...GIT_ENV, ...env }, encoding: "utf8", stdio: "pipe" } as const;
    // Each commit would otherwise start a second git, to find that no upkeep is due.
    return execFileSync("git", ["-c", "maintenance.auto=false", ...args], options).trim();
  }
}

function withIdentity(repo: Repo, gitFolder = repo.path(".git")): Repo {
  appendFileSync(join(gitFolder, "config"), IDENTITY);
  return repo;
}

/** On `main`, with no commit and no remote. */
export function emptyRepo(): Repo {
  const repo = new Repo(scratchFolder());
  repo.git("init", "--initial-branch=main");
  return withIdentity(repo);
}

/** On `main`, with one commit of README.md, pushed to a local bare `origin`. */
export function repoWithRemote({ at }: { at?: number } = {}): Repo {
  const remote = new Repo(scratchFolder());
  remote.git("init", "--bare", "--initial-branch=main");
  const repo = emptyRepo();
  repo.commit({ "README.md": "# Example\n" }, { message: "Start", at });
  repo.git("remote", "add", "origin", remote.root);
  repo.git("push", "--set-upstream", "origin", "main");
  return repo;
}
