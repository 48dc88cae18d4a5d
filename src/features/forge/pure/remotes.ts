import { type Address, sameName } from "../model.ts";

/** Where a git remote is, without any login that its URL holds. */
export interface Remote {
  /** `http:`, `https:` or `ssh:` */
  protocol: string;
  /** With its port, unless that is SSH's. */
  host: string;
  /** With no slash or `.git` at its ends. */
  path: string;
}

export function readRemote(text: string): Remote | undefined {
  const [, host, path] = /^(?:[^@/\s]+@)?([^:/\s]+):(?!\/\/)\/?(\S+)$/.exec(text) ?? [];
  const url = URL.parse(host ? `ssh://${host}/${path}` : text.replace(/^(git\+ssh|ssh\+git|git):/, "ssh:"));
  if (!url || !/^(https?|ssh):$/.test(url.protocol)) return undefined;
  const { protocol, hostname, pathname } = url;
  const where = protocol === "ssh:" ? hostname.toLowerCase().replace(/^ssh\.(?=.+\.)/, "") : url.host;
  return { protocol, host: where.replace(/^www\./, ""), path: pathname.replace(/^\/+|(\.git)?\/*$/g, "") };
}

/** A name from the person's SSH config, such as `work` or `github.com-work`. */
export function isAlias({ protocol, host }: Remote): boolean {
  return protocol === "ssh:" && !/\.([a-z]{2,}|\d+)$|^localhost$|^\[/.test(host);
}

/** The one repository that a remote is, under its present name or its former. */
export function repositoryAt<Found extends Address>(repositories: Found[], remote: Remote): Found | undefined {
  const endsIn = (name: string): boolean => sameName(remote.path.split("/").slice(-2).join("/"), name);
  const onHost = repositories.filter(({ site }) => {
    const { host, hostname } = new URL(site.replace("//www.", "//"));
    return isAlias(remote) || remote.host === (remote.protocol === "ssh:" ? hostname : host);
  });
  const named = onHost.filter(({ owner, name }) => endsIn(`${owner}/${name}`));
  const [only, second] =
    named.length > 0 ? named : onHost.filter(({ key = "" }) => endsIn(key.split("/").slice(-2).join("/")));
  return second ? undefined : only;
}
