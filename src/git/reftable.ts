// Reads HEAD from git's reftable format, in which HEAD's own file is only a placeholder.
// https://git-scm.com/docs/reftable

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { readStart } from "../system/files.ts";

/** Names are sorted, so only a few refs such as AUTO_MERGE stand before HEAD, however large the table. */
const BYTES_READ = 4096;
const SYMBOLIC = 3;

/** The ref that HEAD points at, unless it is detached. */
export function headInReftable(folder: string): string | undefined {
  const readList = (): string => readFileSync(join(folder, "tables.list"), "utf8");
  const list = readList();
  try {
    return newestHead(list.match(/.+/g)?.map((table) => join(folder, table)) ?? []);
  } catch (error) {
    if (readList() === list) throw error;
    // Git merged its tables during the read, and removed the old ones.
    return headInReftable(folder);
  }
}

function newestHead(tables: string[]): string | undefined {
  for (const table of tables.toReversed()) {
    for (const { name, target } of firstRefs(readStart(table, BYTES_READ))) {
      if (name === "HEAD") return target;
      if (name > "HEAD") break;
    }
  }
  return undefined;
}

function* firstRefs(table: Buffer): Generator<{ name: string; target?: string }> {
  const namesItsHash = table[4] === 2;
  const hashLength = namesItsHash && table.toString("latin1", 24, 28) === "s256" ? 32 : 20;
  const block = namesItsHash ? 28 : 24;
  if (table.toString("latin1", block, block + 1) !== "r") return;
  // A block ends with three bytes for each restart point, and two for their number.
  const blockEnd = table.readUIntBE(block + 1, 3);
  const end = blockEnd > table.length ? table.length : blockEnd - 2 - 3 * table.readUInt16BE(blockEnd - 2);

  let offset = block + 4;
  const take = (length: number): Buffer => {
    offset += length;
    return table.subarray(offset - length, offset);
  };
  const number = (): number => {
    let [value, byte] = [-1, 0x80];
    while (byte >= 0x80) {
      byte = table.readUInt8(offset++);
      value = (value + 1) * 0x80 + (byte & 0x7f);
    }
    return value;
  };

  for (let name = ""; offset < end; ) {
    const sharedLength = number();
    const lengthAndType = number();
    name = name.slice(0, sharedLength) + take(lengthAndType >> 3).toString("latin1");
    const type = lengthAndType & 7;
    // Its update index.
    number();
    // The other types are the number of hashes that follow.
    const value = take(type === SYMBOLIC ? number() : type * hashLength);
    yield { name, target: type === SYMBOLIC ? value.toString() : undefined };
  }
}
