/** All that the engine knows of time. Tests and replay pass their own. */
export interface Clock {
  /** Milliseconds since the epoch. It may jump, either way. */
  now(): number;
  /** Calls back once after a delay, and returns the way to cancel. */
  after(milliseconds: number, callback: () => void): () => void;
}

/** How a caller tells the time, which need not be as the daemon does. */
export interface Locality {
  /** An IANA name. */
  zone?: string;
  /** Minutes ahead of UTC just now, for a zone that has no name. */
  utcOffset?: number;
  /** Such as `en_GB.UTF-8`. */
  locale?: string;
}
