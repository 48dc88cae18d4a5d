import type { IncomingMessage } from "node:http";
import { parse } from "hono/utils/cookie";

/** The page runs its own script and style, talks to its own origin, and can turn no text into markup. */
const POLICY = [
  "default-src 'none'",
  ...["script-src", "style-src", "img-src", "connect-src"].map((kind) => `${kind} 'self'`),
  ...["base-uri", "form-action", "frame-ancestors", "trusted-types"].map((kind) => `${kind} 'none'`),
  "require-trusted-types-for 'script'",
];

/** On every response. */
export const HEADERS = {
  "content-security-policy": POLICY.join("; "),
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "x-content-type-options": "nosniff",
  "referrer-policy": "same-origin",
  "cache-control": "no-store",
};

/** Judges a request by where it was sent and by which page, before anything else is looked at. */
export class Door {
  readonly cookieName: string;
  readonly #local: string[];
  readonly #publicOrigin: () => string | undefined;

  constructor(port: number, publicOrigin: () => string | undefined) {
    // Two Tactfuls on one machine share a browser's cookies.
    this.cookieName = `tactful-${port}`;
    this.#local = ["127.0.0.1", "localhost"].map((host) => new URL(`http://${host}:${port}`).origin);
    this.#publicOrigin = publicOrigin;
  }

  /** Why it is turned away, if it is. A link from elsewhere may open the page, and do no more. */
  objectionTo({ method, headers }: IncomingMessage): string | undefined {
    const origins = [...this.#local, this.#publicOrigin() ?? []].flat();
    if (!origins.some((origin) => new URL(origin).host === headers.host?.toLowerCase())) {
      return "Tactful is not served under this name. For a tunnel or proxy, set `url` under [web] in config.toml.";
    }
    const onlyFetches = method === "GET" && headers.upgrade === undefined;
    const isOwn = headers.origin === undefined ? onlyFetches : origins.includes(headers.origin);
    const site = headers["sec-fetch-site"] ?? "none";
    const isForOther = site !== "none" && site !== "same-origin" && headers["sec-fetch-dest"] !== "document";
    return isOwn && !isForOther ? undefined : "Tactful answers only its own page.";
  }

  cookieOf({ headers }: IncomingMessage): string {
    return parse(headers.cookie ?? "", this.cookieName)[this.cookieName] ?? "";
  }
}
