import type { AlertHead } from "../../core/channel.ts";
import { printableJson } from "../../core/text.ts";
import type { Sender } from "./kind.ts";

/** A sender that hands one JSON object to `deliver` for each alert, and another when that is withdrawn. */
export function oneWay(deliver: (json: string, signal: AbortSignal) => Promise<unknown>): Sender {
  const tell = async (
    event: string,
    alert: AlertHead & { title: string; text: string; url?: string },
    signal: AbortSignal,
  ): Promise<void> => {
    const { id, rule, priority, project, title, text, url } = alert;
    // Chat services read <!channel> and <url|label> as markup, and JSON's escapes do not stop them.
    const plain = text.replace(/<(?=!(?:channel|here|everyone|subteam)|@\w+>|https?:[^\s>]*\|)/g, "< ");
    await deliver(printableJson({ event, id, rule, priority, project, title, text: plain, url }), signal);
  };
  return {
    send: (push, signal) => tell("nudge", push, signal),
    withdraw: (alert, signal) => tell("withdrawn", { ...alert, text: `Settled: ${alert.title}` }, signal),
  };
}
