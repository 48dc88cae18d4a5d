const MEGABYTE = 1024 * 1024;
const SMALLEST_SHOWN = 10 * MEGABYTE;

/** How much of a large file has been read, on standard error: in place in a terminal, else a line for each tenth. */
export class Progress {
  #step = 0;
  #isOnScreen = false;

  update(bytes: number, size: number): void {
    const { isTTY } = process.stderr;
    // A pipe has no size.
    const step = Math.floor(size > 0 ? (bytes / size) * (isTTY ? 100 : 10) : bytes / SMALLEST_SHOWN);
    if (Math.max(bytes, size) < SMALLEST_SHOWN || (step === this.#step && (this.#isOnScreen || !isTTY))) return;
    const megabytes = (count: number): string => `${Math.round(count / MEGABYTE)} MB`;
    const text = `Read ${size > 0 ? `${Math.floor((bytes / size) * 100)}% of ${megabytes(size)}` : megabytes(bytes)}`;
    process.stderr.write(isTTY ? `\r${text}\u001b[K` : `${text}\n`);
    this.#step = step;
    this.#isOnScreen = Boolean(isTTY);
  }

  /** Makes way for other output. The next update draws it again. */
  clear(): void {
    if (this.#isOnScreen) process.stderr.write("\r\u001b[K");
    this.#isOnScreen = false;
  }
}
