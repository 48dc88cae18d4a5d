import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { onTestFinished } from "vitest";
import { GIT_ENV, type Repo } from "./repo.ts";

export interface GitServer {
  /** `open` serves anyone, `login` only `user:secret`, `down` answers 503 and `hung` never answers. */
  mode: "open" | "login" | "down" | "hung";
  /** How often a client has begun to talk to it. */
  contacts: number;
}

/** Puts the repository's bare `origin` behind read-only HTTP on loopback, until the running test ends. */
export async function serveOrigin(repo: Repo, mode: GitServer["mode"]): Promise<GitServer> {
  const bare = repo.git("remote", "get-url", "origin");
  const state: GitServer = { mode, contacts: 0 };
  const server = createServer((request, response) => {
    const { authorization } = request.headers;
    const isGreeting = request.method === "GET";
    if (isGreeting && !authorization) state.contacts++;
    if (state.mode === "hung") return;
    if (state.mode === "down") return void response.writeHead(503).end();
    if (state.mode === "login" && authorization !== `Basic ${btoa("user:secret")}`) {
      return void response.writeHead(401, { "www-authenticate": 'Basic realm="git"' }).end();
    }
    const args = ["upload-pack", "--stateless-rpc", ...(isGreeting ? ["--advertise-refs"] : []), bare];
    const options = { env: { ...GIT_ENV, GIT_PROTOCOL: "version=2" }, encoding: "buffer" } as const;
    const git = execFile("git", args, options, (_error, output) => {
      const type = `application/x-git-upload-pack-${isGreeting ? "advertisement" : "result"}`;
      response.writeHead(200, { "content-type": type }).end(output);
    });
    if (git.stdin) request.pipe(git.stdin);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  repo.git("remote", "set-url", "origin", `http://127.0.0.1:${(server.address() as AddressInfo).port}/repo.git`);
  return state;
}
