import { Shared } from "./state.ts";

export const address = new Shared(new URL(location.href));

export function go(path: string): void {
  if (new URL(path, location.href).href !== location.href) history.pushState(null, "", path);
  address.set(new URL(location.href));
  scrollTo(0, 0);
}

export function agentPath(id: string): string {
  return `/agents/${encodeURIComponent(id)}`;
}

export function rulePath(name: string | undefined, project: string | null | undefined): string {
  return `/rules${name ? `/${encodeURIComponent(name)}` : ""}${project ? `?${new URLSearchParams({ project })}` : ""}`;
}

/** Links are ordinary ones. A plain click on one of the page's own changes the screen without a load. */
export function followLinks(): void {
  addEventListener("popstate", () => address.set(new URL(location.href)));
  addEventListener("click", (event) => {
    const link = (event.target as Element).closest("a");
    const isPlain = !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
    if (!link || !isPlain || link.origin !== location.origin || link.hash) return;
    event.preventDefault();
    go(link.href);
  });
}
