/** A JSON object from a host. Any field may be missing or of another type in another version. */
export type Fields = Readonly<Record<string, unknown>>;

export function fields(value: unknown): Fields {
  return typeof value === "object" && value !== null ? (value as Fields) : {};
}

export function text(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}

export function count(value: unknown): number | undefined {
  return typeof value === "number" && Number.isSafeInteger(value) && value >= 0 ? value : undefined;
}

export function list(value: unknown): Fields[] {
  return Array.isArray(value) ? value.map(fields) : [];
}

export function strings(value: unknown): string[] {
  return Array.isArray(value) ? value.filter((item) => typeof item === "string") : [];
}

/** The sum of those that are counts, or nothing where it would be zero. */
export function total(...values: unknown[]): number | undefined {
  return values.reduce<number>((sum, value) => sum + (count(value) ?? 0), 0) || undefined;
}

/** A string, or the text in a list of content blocks. */
export function textOfBlocks(content: unknown): string {
  const blocks = list(content).flatMap((block) => text(block.text) ?? []);
  return text(content) ?? blocks.join("\n");
}
