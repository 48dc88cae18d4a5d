import { readFileSync } from "node:fs";
import type { HttpBindings } from "@hono/node-server";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { deleteCookie, setCookie } from "hono/cookie";
import { packagePath } from "../../system/self.ts";
import type { ListenerOptions } from "../backend.ts";
import { CALLS, KEY_HEADER } from "../protocol.ts";
import type { Door } from "./door.ts";

type Routes = Hono<{ Bindings: HttpBindings }>;

const LARGEST_REQUEST = 256 * 1024;
/** The longest that browsers allow. The daemon decides when a sign-in ends. */
const COOKIE_SECONDS = 400 * 24 * 60 * 60;
const SCREENS = ["/", "/entries/:id", "/agents/:id", "/todos", "/rules", "/rules/:name"];
const TYPES = { html: "text/html", js: "text/javascript", css: "text/css", svg: "image/svg+xml" };
const SIGNED_OUT = { error: "This browser is not signed in. Run `tactful web` for a link." };

/** Read once, so that an upgrade takes nothing from under a running daemon. */
function fileOf(name: string, type: keyof typeof TYPES): (context: Context, status?: 200 | 401) => Response {
  const text = readFileSync(packagePath("dist", "web", `${name}.${type}`), "utf8");
  return (context, status = 200) => context.body(text, status, { "content-type": `${TYPES[type]}; charset=utf-8` });
}

function nameOfBrowser(userAgent = ""): string {
  const first = (names: string[]): string | undefined => names.find((name) => userAgent.includes(name));
  const program = first(["Firefox", "Edg", "Chrome", "Safari"])?.replace("Edg", "Edge") ?? "A browser";
  const system = first(["iPhone", "iPad", "Android", "Mac", "Windows", "Linux"]);
  return system ? `${program} on ${system}` : program;
}

export function routesOf({ backend, browsers }: ListenerOptions, door: Door, expel: () => void): Routes {
  const app: Routes = new Hono();
  const cookieOf = ({ env }: { env: HttpBindings }): string => door.cookieOf(env.incoming);
  app.onError((error, context) => {
    // The daemon's bundle has a class of its own.
    const isRefusal = error.name === "Refusal" || error instanceof SyntaxError;
    if (!isRefusal) backend.log(`The page's ${context.req.path} failed: ${error.stack}`);
    return context.json({ error: error.message }, isRefusal ? 400 : 500);
  });
  const tooLarge = (context: Context): Response => context.json({ error: "A request holds at most 256 KB." }, 413);
  app.post("*", bodyLimit({ maxSize: LARGEST_REQUEST, onError: tooLarge }));

  const signIn = fileOf("sign-in", "html");
  app.get("/sign-in", (context) => signIn(context));
  for (const [name, type] of [
    ["sign-in", "js"],
    ["page", "css"],
    ["icon", "svg"],
  ] as const) {
    const send = fileOf(name, type);
    app.get(`/${name}.${type}`, (context) => send(context));
  }
  // The link's secret is after its #, so no proxy logs it, and no preview of the link spends it.
  app.post("/sign-in", async (context) => {
    const secrets = await browsers.signIn(await context.req.text(), nameOfBrowser(context.req.header("user-agent")));
    if (!secrets) return context.json({ error: "This link has been used, or is too old." }, 401);
    // The new cookie takes the place of any that this browser had.
    await browsers.signOut(cookieOf(context));
    const secure = context.req.header("origin")?.startsWith("https:");
    setCookie(context, door.cookieName, secrets.cookie, {
      ...{ httpOnly: true, sameSite: "Lax", secure },
      maxAge: COOKIE_SECONDS,
    });
    return context.json({ result: secrets.key });
  });

  const [page, script] = [fileOf("page", "html"), fileOf("page", "js")];
  app.on("GET", SCREENS, (context) => (browsers.knows(cookieOf(context)) ? page(context) : signIn(context, 401)));
  app.get("/page.js", (context) =>
    browsers.knows(cookieOf(context)) ? script(context) : context.json(SIGNED_OUT, 401),
  );

  app.use(async (context, next) => {
    const key = context.req.header(KEY_HEADER) ?? "";
    return browsers.admits({ cookie: cookieOf(context), key }) ? next() : context.json(SIGNED_OUT, 401);
  });
  app.post("/sign-out", async (context) => {
    await browsers.signOut(cookieOf(context));
    expel();
    deleteCookie(context, door.cookieName);
    return context.json({ result: null });
  });
  for (const name of CALLS) {
    app.post(`/api/${name}`, async (context) => {
      const { project, input } = Object(await context.req.json());
      return context.json({ result: (await backend.call(name, project, input)) ?? null });
    });
  }
  app.notFound((context) => context.json({ error: "The page has no such call." }, 404));
  return app;
}
