/** All that the engine knows of time. Tests and replay pass their own. */
export interface Clock {
  /** Milliseconds since the epoch. It may jump, either way. */
  now(): number;
  /** Calls back once after a delay, and returns the way to cancel. */
  after(milliseconds: number, callback: () => void): () => void;
}
