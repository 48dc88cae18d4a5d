import { KEY_HEADER, KEY_ITEM } from "../web/protocol.ts";

function say(text: string): void {
  document.querySelector("[role=status]")?.replaceChildren(text);
}

async function isSignedIn(): Promise<boolean> {
  const headers = { [KEY_HEADER]: localStorage.getItem(KEY_ITEM) ?? "" };
  return (await fetch("/api/ping", { method: "POST", headers, body: "{}" })).ok;
}

async function signIn(): Promise<void> {
  const link = location.hash.slice(1);
  if (location.pathname !== "/sign-in" || link === "") return;
  history.replaceState(null, "", "/sign-in");
  say("Signing in…");
  try {
    const { result, error } = await (await fetch("/sign-in", { method: "POST", body: link })).json();
    if (result) localStorage.setItem(KEY_ITEM, result);
    if (result || (await isSignedIn())) location.replace("/");
    else say(error);
  } catch {
    say("Tactful cannot be reached.");
  }
}

// A new link that is pasted over this page does not load it again.
addEventListener("hashchange", signIn);
void signIn();
