/** The variables that name a proxy, as curl and git read them. */
export type ProxyVariables = Record<string, string | undefined>;

export const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

const dispatchers = new Map<string, unknown>();

/** As `fetch`, which on its own goes past any proxy. A proxy cannot reach this machine's loopback. */
export async function fetchThrough(variables: ProxyVariables, url: URL, init: RequestInit): Promise<Response> {
  const named = (name: string): string => variables[name] || variables[name.toUpperCase()] || "";
  const address = named(url.protocol === "https:" ? "https_proxy" : "http_proxy");
  if (!address || LOOPBACK.test(url.hostname)) return fetch(url, init);

  const undici = await import("undici");
  const proxy = address.includes("://") ? address : `http://${address}`;
  const options = { httpProxy: proxy, httpsProxy: proxy, noProxy: named("no_proxy") };
  const key = JSON.stringify(options);
  if (!dispatchers.has(key)) dispatchers.set(key, new undici.EnvHttpProxyAgent(options));
  return undici.fetch(url, { ...init, dispatcher: dispatchers.get(key) } as never) as unknown as Promise<Response>;
}
