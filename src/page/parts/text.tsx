import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { formatRelative, MINUTE } from "../../core/duration.ts";
import { printableLines } from "../../core/text.ts";

const PAGE = 50;

export function nameOfProject(path: string): string {
  return path.split("/").at(-1) || path;
}

/** Text from an agent or a forge. Characters that could reorder it are spelled out. */
export function Words({ text }: { text: string }): VNode {
  return <p class="words">{printableLines(text)}</p>;
}

export function When({ at }: { at: number }): VNode {
  const [date, now] = [new Date(at), Date.now()];
  return (
    <time dateTime={date.toISOString()} title={date.toLocaleString()}>
      {at <= now + 1000 && now - at < MINUTE ? "just now" : formatRelative(at, now)}
    </time>
  );
}

/** Short facts on one line. Those that are missing leave no gap. */
export function Facts({ of }: { of: ComponentChildren[] }): VNode {
  return <span class="facts">{of.map((fact, place) => fact && <span key={place}>{fact}</span>)}</span>;
}

export function Section(props: { title: string; count?: number; children: ComponentChildren }): VNode {
  return (
    <section aria-label={props.title}>
      <h2>
        {props.title} {props.count ? <span class="quiet">{props.count}</span> : null}
      </h2>
      {props.children}
    </section>
  );
}

export function Empty({ children }: { children: ComponentChildren }): VNode {
  return <p class="empty">{children}</p>;
}

/** A long list, drawn a page at a time. */
export function Paged<Item>(props: { items: Item[]; look: string; draw(item: Item, place: number): VNode }): VNode {
  const [shown, setShown] = useState(PAGE);
  const rest = props.items.length - shown;
  return (
    <>
      <ul class={props.look}>{props.items.slice(0, shown).map(props.draw)}</ul>
      {rest > 0 && (
        <button type="button" class="more" onClick={() => setShown(shown + PAGE)}>
          Show more ({rest} left)
        </button>
      )}
    </>
  );
}
