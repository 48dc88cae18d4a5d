import type { Item, Line } from "./lines.ts";

/** A cursor over the items of a list that changes under it, and the part of the list that is in sight. */
export class List {
  #lines: Line[] = [];
  #items: Item[] = [];
  #index = 0;
  #top = 0;
  /** Until the person moves it, the cursor stays at the top, where new nudges arrive. */
  #hasMoved = false;

  get selected(): Item | undefined {
    return this.#items[this.#index];
  }

  /** The cursor stays on its item, wherever that goes, so that a key cannot hit a neighbour. */
  set(lines: Line[]): void {
    const { key, section } = this.selected ?? {};
    this.#lines = lines;
    this.#items = [...new Set(lines.flatMap(({ item }) => item ?? []))];
    const index = this.#hasMoved || section === "pending" ? this.#items.findIndex((item) => item.key === key) : 0;
    if (index !== -1) this.#index = index;
    else if (this.#items.length > 0) this.#index = Math.min(this.#index, this.#items.length - 1);
  }

  /** The person has acted on the selected item, so it is theirs to leave. */
  hold(): void {
    this.#hasMoved = true;
  }

  move(steps: number): void {
    this.#index = Math.max(0, Math.min(this.#index + steps, this.#items.length - 1));
    this.#hasMoved = true;
  }

  /** To the first item of the next section, or of the one before. It wraps around. */
  jump(direction: 1 | -1): void {
    const sections = [...new Set(this.#items.map(({ section }) => section))];
    const target = sections.at((sections.indexOf(this.selected?.section ?? "") + direction) % sections.length);
    this.move(this.#items.findIndex(({ section }) => section === target) - this.#index);
  }

  /** Scrolls no more than it takes to show the selected item and the line above it. */
  window(height: number): { lines: Line[]; above: number; below: number } {
    const isSelected = ({ item }: Line): boolean => item !== undefined && item === this.selected;
    const first = this.#lines.findIndex(isSelected);
    const last = this.#lines.findLastIndex(isSelected);
    const lowest = this.#index === 0 ? 0 : first - 1;
    const top = Math.max(Math.min(this.#top, lowest, this.#lines.length - height), last + 1 - height);
    this.#top = Math.max(0, Math.min(top, first));
    const lines = this.#lines.slice(this.#top, this.#top + height);
    return { lines, above: this.#top, below: this.#lines.length - this.#top - lines.length };
  }
}
