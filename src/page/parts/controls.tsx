import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { messageOf } from "../../core/errors.ts";
import { drafts, saveDraft, sending } from "../drafts.ts";
import { say, useShared } from "../state.ts";

/** A string that it resolves with is said to the person. */
export type Work = () => Promise<unknown>;

const SPANS = { "30 minutes": "30m", "2 hours": "2h", "1 day": "1d" };

/** Runs one piece of work at a time, and says how it went. */
export function useWork(): [isBusy: boolean, run: (work: Work) => Promise<void>] {
  const [isBusy, setBusy] = useState(false);
  const run = async (work: Work): Promise<void> => {
    if (isBusy) return;
    setBusy(true);
    try {
      const text = await work();
      if (typeof text === "string") say({ text });
    } catch (error) {
      say({ text: messageOf(error), isBad: true });
    }
    setBusy(false);
  };
  return [isBusy, run];
}

interface ButtonProps {
  run: Work;
  look?: "main" | "plain";
  /** It ignores a press, and keeps the keyboard's focus. */
  isHeld?: boolean;
  label?: string;
  children: ComponentChildren;
}

export function Button({ run: work, look, isHeld, label, children }: ButtonProps): VNode {
  const [isBusy, run] = useWork();
  return (
    <button
      type="button"
      class={look}
      aria-label={label}
      aria-disabled={isBusy || isHeld}
      onClick={() => isHeld || run(work)}
    >
      {children}
    </button>
  );
}

/** A button that opens into a choice of how long. */
export function ForAWhile({ verb, run }: { verb: string; run(duration: string): Promise<unknown> }): VNode {
  const [isOpen, setOpen] = useState(false);
  const choose = (duration: string): Promise<unknown> => run(duration).finally(() => setOpen(false));
  return (
    <span class="row tight">
      <button type="button" class="plain" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        {verb}
      </button>
      {isOpen &&
        Object.entries(SPANS).map(([words, duration]) => (
          <Button key={duration} label={`${verb} for ${words}`} run={() => choose(duration)}>
            {duration}
          </Button>
        ))}
    </span>
  );
}

interface ComposerProps {
  /** Names its draft. */
  name: string;
  label: string;
  verb: string;
  answers?: string;
  /** Enter sends it. Otherwise Enter begins a line, and Ctrl-Enter sends. */
  isOneLine?: boolean;
  send(text: string): Promise<unknown>;
}

/** A field whose text is kept until the daemon has taken it. */
export function Composer({ name, label, verb, answers, isOneLine, send }: ComposerProps): VNode {
  const text = useShared(drafts).get(name)?.text ?? "";
  const [isBusy, run] = useWork();
  const submit = (event: Event): void => {
    event.preventDefault();
    const sent = drafts.value.get(name)?.text ?? "";
    if (sent.trim() === "") return;
    void run(async () => {
      sending.add(name);
      let rest = (typed: string): string => typed;
      try {
        const said = await send(sent.trim());
        rest = (typed) => (typed.startsWith(sent) ? typed.slice(sent.length) : typed);
        return said;
      } finally {
        sending.delete(name);
        saveDraft(name, { text: rest(drafts.value.get(name)?.text ?? ""), answers });
      }
    });
  };
  const field = {
    "aria-label": label,
    placeholder: label,
    value: text,
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) =>
      saveDraft(name, { text: currentTarget.value, answers }),
  };
  const sendsOnCtrlEnter = (event: KeyboardEvent): unknown =>
    event.key === "Enter" && (event.ctrlKey || event.metaKey) && submit(event);
  return (
    <form class="composer" onSubmit={submit}>
      {isOneLine ? <input {...field} /> : <textarea {...field} rows={1} onKeyDown={sendsOnCtrlEnter} />}
      <button type="submit" class={isOneLine ? undefined : "main"} aria-disabled={isBusy}>
        {verb}
      </button>
    </form>
  );
}

export function Copyable({ text }: { text: string }): VNode {
  const copy = async (): Promise<string> => {
    if (!navigator.clipboard) throw new Error("This browser copies only over HTTPS. Select the text, and copy it.");
    await navigator.clipboard.writeText(text);
    return "Copied.";
  };
  return (
    <div class="copyable">
      <code>{text}</code>
      <Button run={copy}>Copy</Button>
    </div>
  );
}
