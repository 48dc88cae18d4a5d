import * as z from "zod";
import { proxyVariables } from "../../system/proxy.ts";
import { parseUrl, send, warningsOn } from "./http.ts";
import type { PushKind } from "./kind.ts";
import { oneWay } from "./one-way.ts";

const config = z.object({ url: z.url(), proxy: z.record(z.string(), z.string()).optional() });

/** Posts JSON to an address, all of which but the host counts as a secret. */
export const webhook: PushKind<z.output<typeof config>> = {
  config,
  configure: ({ target, env }) => ({ url: parseUrl(target).href, proxy: proxyVariables(env) }),
  describe({ url }) {
    const { host, pathname, search } = new URL(url);
    return { to: host, identity: url, secrets: [url, pathname + search] };
  },
  open: ({ url, proxy }) => ({
    ...oneWay((body, signal) =>
      send({ method: "POST", url, headers: { "content-type": "application/json" }, body, proxy, signal }),
    ),
    examine: async () => warningsOn(url),
  }),
};
