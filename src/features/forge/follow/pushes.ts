import { defineListener, type JobKind } from "../../../core/feature.ts";
import type { Git } from "../../../core/git.ts";
import { readSubjectUrl } from "../api/index.ts";
import { opensPullRequest, type PushCommand, type Pushed, pushedIn, pushesIn, urlsIn } from "../pure/pushes.ts";
import { readRemote, repositoryAt } from "../pure/remotes.ts";
import { loadRepositories, type Repository } from "../repositories.ts";
import { ForgeStore } from "../store.ts";
import { followOwnWork } from "./follows.ts";

/** A push of more is no one piece of work. */
const MOST_BRANCHES = 5;

interface SilentPush extends PushCommand {
  conversation: string;
  project: string | undefined;
}

/** A conversation follows what it pushes or opens. Every tool call comes by here, so the cheap tests go first. */
export const onShellCall = defineListener(
  "tool.finished",
  (context, { id, conversation, project, origin, content }) => {
    const { call, output = "" } = content;
    if (!call || !conversation || origin === "replay") return;
    const [pushes, opens] = [pushesIn(call), opensPullRequest(call)];
    if ((pushes.length === 0 && !opens) || !context.isEnabled("forge_follow")) return;
    const repositories = loadRepositories(context.stateFolder);
    if (repositories.length === 0) return;

    const store = new ForgeStore(context);
    const pushed = pushedIn(output);
    followPushed(store, repositories, conversation, pushed ?? []);
    for (const [index, push] of pushed ? [] : pushes.entries()) {
      // A URL may hold a login, which must not be stored.
      const remote = push.remote?.replace(/\/\/[^/]*@/, "//");
      context.enqueue(pushJobs, { id: `forge push ${id} ${index}`, data: { ...push, remote, conversation, project } });
    }
    const opened = opens ? pullRequestIn(repositories, output, call.line ?? JSON.stringify(content.input)) : undefined;
    if (opened) followOwnWork(store, opened.repository, conversation, { subject: opened.subject });
  },
);

function followPushed(store: ForgeStore, repositories: Repository[], conversation: string, pushed: Pushed[]): void {
  for (const { remote, branch, isNew } of pushed.length > MOST_BRANCHES ? [] : pushed) {
    const repository = repositoryAt(repositories, remote);
    if (repository) followOwnWork(store, repository, conversation, { branch, isNew });
  }
}

/** The output may repeat the description, and so the other pull requests that it names. */
function pullRequestIn(repositories: Repository[], output: string, typed = "") {
  const named = new Set(urlsIn(typed).map((url) => readSubjectUrl(url)?.subject));
  return urlsIn(output)
    .flatMap((url) => {
      const found = url.includes("/api/v") ? undefined : readSubjectUrl(url);
      const remote = found?.isPull && !named.has(found.subject) ? readRemote(found.repository) : undefined;
      const repository = remote && repositoryAt(repositories, remote);
      return repository && found ? { repository, subject: found.subject } : [];
    })
    .at(-1);
}

/** Asks git what a push did whose output was silenced, cut or in another language. */
export const pushJobs: JobKind<SilentPush> = {
  name: "forge.job.push",
  async run(runtime, push) {
    const { conversation, project } = push;
    const pushed = await runtime.run({ project }, ({ git }) => askGit(git, push));
    await runtime.run({ project, conversation }, (context) =>
      followPushed(new ForgeStore(context), loadRepositories(context.stateFolder), conversation, pushed),
    );
  },
  // Its folder is gone, or is no repository.
  failed: () => undefined,
};

async function askGit(git: Git, { folder, remote: typed, refspecs }: PushCommand): Promise<Pushed[]> {
  const ask = async (...args: string[]): Promise<string> => {
    const { code, stdout } = await git.run(args, folder ? { cwd: folder } : {});
    return code === 0 ? stdout.trim() : "";
  };
  // What only the shell could expand is most often the present branch and its remote.
  const isPlain = (word = ""): boolean => /^[^-$`][^$`]*$/.test(word);
  const current = await ask("branch", "--show-current");
  const usual = await ask("for-each-ref", "--format=%(push:remotename)", `refs/heads/${current}`);
  const name = isPlain(typed) ? (typed ?? "") : usual || "origin";
  const configured = await ask("remote", "get-url", "--push", name);
  const remote = readRemote(configured || name);
  if (!remote) return [];

  const pushed: Pushed[] = [];
  for (const refspec of refspecs.length > 0 ? refspecs : ["HEAD"]) {
    const [source = "", target = source] = (isPlain(refspec) ? refspec.replace(/^\+/, "") : "HEAD").split(":");
    const branch = target === "HEAD" || target === "@" ? current : target.replace(/^refs\/heads\//, "");
    const commitOf = (revision: string): Promise<string> =>
      ask("rev-parse", "--verify", "--quiet", "--end-of-options", revision);
    const commit = source && branch && (await commitOf(source));
    // Git moves its copy of the remote's branch only when the push is taken. A shallow clone keeps no such copy.
    const copy = commit && (await commitOf(`refs/remotes/${name}/${branch}`));
    const keepsCopies = (await ask("config", "--get-all", `remote.${name}.fetch`)).includes("*");
    if (commit && (copy === commit || (!copy && !keepsCopies))) pushed.push({ remote, branch, isNew: true });
  }
  return pushed;
}
