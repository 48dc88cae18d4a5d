import { Box, renderToString, Text, type TextProps } from "ink";
import type { ReactElement } from "react";
import { printable } from "../core/text.ts";
import type { Cell, Line, Tone } from "./lines.ts";

/** The columns that the cursor's mark and the right margin take from each line. */
export const MARGINS = 2;

const STYLES: Record<Tone, TextProps> = {
  dim: { dimColor: true },
  bold: { bold: true },
  heading: { bold: true, color: "cyan" },
  good: { color: "green" },
  busy: { color: "yellow" },
  bad: { color: "red" },
  focus: { color: "magenta" },
};

export interface FrameLine extends Line {
  selected?: boolean;
  /** Set against the right edge. */
  aside?: Cell;
}

function CellBox({ cell, givesWay }: { cell: Cell; givesWay: boolean }): ReactElement {
  const { text, tone, width } = cell;
  return (
    <Box width={width} paddingRight={width ? 1 : 0} flexShrink={givesWay ? 1 : 0}>
      <Text wrap="truncate" {...(tone && STYLES[tone])}>
        {printable(text)}
      </Text>
    </Box>
  );
}

function Row({ line: { cells, selected, aside }, columns }: { line: FrameLine; columns: number }): ReactElement {
  return (
    <Box height={1} width={columns - 1} overflow="hidden">
      <CellBox cell={{ text: selected ? "▌" : " ", tone: "heading" }} givesWay={false} />
      <Box flexGrow={1} overflow="hidden">
        {cells.map((cell, index) => (
          <CellBox key={index} cell={cell} givesWay={index === cells.length - 1} />
        ))}
      </Box>
      {aside && <CellBox cell={aside} givesWay={false} />}
    </Box>
  );
}

/** One string for each line, none of which is wider than the terminal. */
export function drawFrame(lines: FrameLine[], columns: number): string[] {
  const rows = lines.map((line, index) => <Row key={index} line={line} columns={columns} />);
  return renderToString(<Box flexDirection="column">{rows}</Box>, { columns }).split("\n");
}
