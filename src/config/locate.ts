const HEADER = /^\s*\[\[?([^\]]+)\]/;
const KEY = /^\s*([^=#[]+)=/;

/** The line of a TOML text that comes closest to defining a path. The parser keeps no positions. */
export function lineOf(text: string, path: readonly string[]): number {
  const wanted = path.filter((part) => !/^\d+$/.test(part)).map((part) => part.toLowerCase());
  let table: string[] = [];
  let best = { line: 1, depth: 0 };
  for (const [index, line] of text.split("\n").entries()) {
    const header = HEADER.exec(line)?.[1];
    if (header !== undefined) table = partsOf(header);
    const defined = [...table, ...(header === undefined ? partsOf(KEY.exec(line)?.[1] ?? "") : [])];
    const differsAt = wanted.findIndex((part, depth) => defined[depth] !== part);
    const depth = differsAt === -1 ? wanted.length : differsAt;
    if (depth > best.depth) best = { line: index + 1, depth };
  }
  return best.line;
}

function partsOf(dotted: string): string[] {
  return dotted
    .split(".")
    .map((part) =>
      part
        .trim()
        .replace(/^["']|["']$/g, "")
        .toLowerCase(),
    )
    .filter(Boolean);
}
