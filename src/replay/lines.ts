export interface Line {
  /** From 1. */
  number: number;
  /** Undefined if it is over the limit. */
  text: string | undefined;
}

export const LONGEST_LINE_MB = 32;

const NEWLINE = 0x0a;

/** The lines of a stream. Unlike `readline`, it never holds more than the limit, whatever it is given. */
export async function* linesOf(chunks: AsyncIterable<Buffer>): AsyncGenerator<Line> {
  const decoder = new TextDecoder();
  let pieces: Buffer[] = [];
  let size = 0;
  let number = 0;
  const fits = (): boolean => size <= LONGEST_LINE_MB * 1024 * 1024;
  const add = (piece: Buffer): void => {
    size += piece.length;
    if (fits()) pieces.push(piece);
    else pieces = [];
  };
  const take = (): Line => {
    const text = fits() ? decoder.decode(Buffer.concat(pieces)) : undefined;
    pieces = [];
    size = 0;
    return { number: ++number, text };
  };

  for await (const chunk of chunks) {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      add(chunk.subarray(start, end));
      yield take();
      start = end + 1;
    }
    add(chunk.subarray(start));
  }
  if (size > 0) yield take();
}
