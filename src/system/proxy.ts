import type { Dispatcher } from "undici";

/** The variables that name a proxy, as curl and git read them. */
export type ProxyVariables = Record<string, string | undefined>;

export const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

const dispatchers = new Map<string, Dispatcher>();

export function proxyVariables(env: NodeJS.ProcessEnv = process.env): Record<string, string> | undefined {
  const set = Object.entries(env).filter(([name, value]) => value && /^(https?|no)_proxy$/i.test(name));
  return set.length > 0 ? (Object.fromEntries(set) as Record<string, string>) : undefined;
}

/** Undefined where no proxy applies. A proxy cannot reach this machine's loopback. */
export async function dispatcherFor(variables: ProxyVariables, url: URL): Promise<Dispatcher | undefined> {
  const named = (name: string): string => variables[name] || variables[name.toUpperCase()] || "";
  const address = named(url.protocol === "https:" ? "https_proxy" : "http_proxy");
  if (!address || LOOPBACK.test(url.hostname)) return undefined;

  const { EnvHttpProxyAgent } = await import("undici");
  const proxy = address.includes("://") ? address : `http://${address}`;
  const options = { httpProxy: proxy, httpsProxy: proxy, noProxy: named("no_proxy") };
  const key = JSON.stringify(options);
  if (!dispatchers.has(key)) dispatchers.set(key, new EnvHttpProxyAgent(options));
  return dispatchers.get(key);
}

/** As `fetch`, which on its own goes past any proxy. */
export async function fetchThrough(variables: ProxyVariables, url: URL, init: RequestInit): Promise<Response> {
  const dispatcher = await dispatcherFor(variables, url);
  if (!dispatcher) return fetch(url, init);
  return (await import("undici")).fetch(url, { ...init, dispatcher } as never) as unknown as Promise<Response>;
}
