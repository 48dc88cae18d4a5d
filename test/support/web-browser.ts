import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { WebSocket } from "ws";
import { KEY_HEADER, SOCKET_PROTOCOL } from "../../src/web/protocol.ts";

/** Makes the requests of the page, with headers that a test may replace. */
export class WebBrowser {
  readonly origin: string;
  cookie = "";
  key = "";

  constructor(origin: string) {
    this.origin = origin;
  }

  static async signedIn(link: string) {
    const browser = new WebBrowser(new URL(link).origin);
    const { status, body } = await browser.signIn(link);
    if (status !== 200) throw new Error(body);
    return browser;
  }

  async signIn(link: string, headers = {}) {
    const reply = await this.send("POST", "/sign-in", new URL(link).hash.slice(1), headers);
    if (reply.status === 200) {
      this.cookie = reply.headers["set-cookie"][0].split(";")[0];
      this.key = JSON.parse(reply.body).result;
    }
    return reply;
  }

  async send(method: string, path: string, body?: string, headers = {}) {
    const own = { cookie: this.cookie, [KEY_HEADER]: this.key, ...(method === "POST" && { origin: this.origin }) };
    const given = Object.entries({ ...own, ...headers }).filter(([, value]) => value !== undefined);
    const sent = request(this.origin + path, { method, headers: Object.fromEntries(given), agent: false }).end(body);
    const [response] = await once(sent, "response");
    return { status: response.statusCode, headers: response.headers, body: await text(response) };
  }

  async call(name: string, input = {}, { project, headers }: { project?: string; headers?: object } = {}) {
    const { status, body } = await this.send("POST", `/api/${name}`, JSON.stringify({ input, project }), headers);
    return { status, ...(body.startsWith("{") && JSON.parse(body)) };
  }

  /** Rejects if the socket is refused. `view` and `alerts` are kept up to date. */
  async openTab(headers = {}) {
    const socket = new WebSocket(`${this.origin.replace("http", "ws")}/view`, [SOCKET_PROTOCOL, this.key || "none"], {
      headers: { origin: this.origin, cookie: this.cookie, ...headers },
    });
    const tab = { socket, view: {}, alerts: [] };
    socket.on("message", (data) => {
      const message = JSON.parse(String(data));
      if (message.type === "view") Object.assign(tab.view, message.parts);
      else tab.alerts.push(message);
    });
    await once(socket, "message");
    return tab;
  }
}
