import { render, type VNode } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { formatRelative } from "../core/duration.ts";
import { call, connection, followDaemon, signOut, type View, view } from "./daemon.ts";
import { Button, ForAWhile } from "./parts/controls.tsx";
import { StrandedDrafts } from "./parts/entries.tsx";
import { address, followLinks } from "./router.ts";
import { AgentScreen } from "./screens/agent.tsx";
import { Now, OneEntry } from "./screens/now.tsx";
import { RuleScreen, Rules } from "./screens/rules.tsx";
import { Todos } from "./screens/todos.tsx";
import { toast, useShared } from "./state.ts";

const TABS = { Now: "/", Todos: "/todos", Rules: "/rules" };

function screenAt({ pathname, searchParams }: URL, view: View): VNode {
  const [, part, name] = pathname.split("/").map(decodeURIComponent);
  const project = searchParams.get("project") ?? view.projects[0];
  if (part === "entries" && name) return <OneEntry view={view} id={name} />;
  if (part === "agents" && name) return <AgentScreen key={name} view={view} id={name} />;
  if (part === "todos") return <Todos view={view} />;
  if (part === "rules")
    return name ? <RuleScreen name={name} project={project} /> : <Rules projects={view.projects} project={project} />;
  return <Now view={view} />;
}

function Page(): VNode {
  const [shown, url] = [useShared(view), useShared(address)];
  const count = shown?.inbox.filter(({ snoozedUntil }) => !snoozedUntil).length ?? 0;
  const [tab = "Now"] = Object.entries(TABS).findLast(([, path]) => url.pathname.startsWith(path)) ?? [];
  const isLost = useShared(connection) === "lost";
  const main = useRef<HTMLElement>(null);
  const firstAddress = useRef(url);
  useLayoutEffect(() => {
    document.title = `${isLost ? "(offline) " : count > 0 ? `(${count}) ` : ""}${tab} · Tactful`;
  }, [count, tab, isLost]);
  // A screen reader begins each new screen at its top.
  useEffect(() => {
    if (url !== firstAddress.current) main.current?.focus({ preventScroll: true });
  }, [url]);

  return (
    <>
      <header class="bar">
        <a class="brand" href="/">
          <img src="/icon.svg" alt="" width="20" height="20" /> Tactful
        </a>
        <nav aria-label="Screens">
          {Object.entries(TABS).map(([name, path]) => (
            <a key={name} href={path} aria-current={name === tab ? "page" : undefined}>
              {name} {name === "Now" && count > 0 && <span class="count">{count}</span>}
            </a>
          ))}
        </nav>
        {shown && <Focus view={shown} />}
      </header>
      <div role="alert">
        {isLost && (
          <p class="banner">
            Tactful cannot be reached, and what you have typed is kept. If this lasts, run <code>tactful web</code>.
          </p>
        )}
        {shown?.enabled === false && (
          <p class="banner">
            Tactful is off. <Button run={() => call("switch", { enabled: true })}>Turn it on</Button>
          </p>
        )}
      </div>
      <main ref={main} tabIndex={-1} class={isLost ? "stale" : undefined}>
        {shown && <StrandedDrafts inbox={shown.inbox} />}
        {shown && screenAt(url, shown)}
      </main>
      <footer class="foot">
        <Button look="plain" run={signOut}>
          Sign out
        </Button>
      </footer>
      <Toasts />
    </>
  );
}

function Focus({ view: { focused, focusUntil } }: { view: View }): VNode {
  if (!focused) return <ForAWhile verb="Focus" run={(duration) => call("focus", { duration })} />;
  return (
    <span class="row tight">
      <span class="state working">focus{focusUntil ? ` ends ${formatRelative(focusUntil, Date.now())}` : ""}</span>
      <Button look="plain" label="End focus" run={async () => (await call("unfocus", {}))?.text}>
        End
      </Button>
    </span>
  );
}

function Toasts(): VNode {
  const said = useShared(toast);
  return (
    <div class="toasts" role="status">
      {said && (
        <div class={said.isBad ? "toast bad" : "toast"}>
          <p>{said.path ? <a href={said.path}>New: {said.text}</a> : said.text}</p>
          <button type="button" class="plain" aria-label="Close" onClick={() => toast.set(undefined)}>
            ×
          </button>
        </div>
      )}
    </div>
  );
}

followLinks();
followDaemon();
render(<Page />, document.body);
