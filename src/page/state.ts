import { useLayoutEffect, useState } from "preact/hooks";

/** A value that components follow. */
export class Shared<Value> {
  #value: Value;
  readonly #followers = new Set<(value: Value) => void>();

  constructor(value: Value) {
    this.#value = value;
  }

  get value(): Value {
    return this.#value;
  }

  set(value: Value): void {
    this.#value = value;
    for (const follower of this.#followers) follower(value);
  }

  follow(follower: (value: Value) => void): () => void {
    this.#followers.add(follower);
    return () => this.#followers.delete(follower);
  }
}

export function useShared<Value>(shared: Shared<Value>): Value {
  const [, setValue] = useState(shared.value);
  useLayoutEffect(() => shared.follow(setValue), [shared]);
  return shared.value;
}

export interface Toast {
  text: string;
  isBad?: boolean;
  /** Where it leads. */
  path?: string;
}

const TOAST_STAYS = 6000;

export const toast = new Shared<Toast | undefined>(undefined);

/** A refusal stays until it is closed, or something else is said. */
export function say(next: Toast): void {
  toast.set(next);
  if (!next.isBad) setTimeout(() => toast.value === next && toast.set(undefined), TOAST_STAYS);
}
