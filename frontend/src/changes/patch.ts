import type { Hunk } from "../protocol.gen";

export interface Line {
  kind: "add" | "del" | "same";
  text: string;
  /** Its number in the old file and in the new one, where it is in each. */
  old?: number;
  new?: number;
  /** The line that it replaces, or that replaces it. */
  partner?: Line;
  /** Set if the file ends with it, and with no line break. */
  unended?: boolean;
}

export type Row =
  | { kind: "note"; text: string }
  /** Unchanged lines that are not shown, by their numbers in the new file. The end is unknown until that has been read. */
  | { kind: "gap"; from: number; to?: number }
  /** A row has one line, or side by side two. The first row of each run of changed lines has the run's hunk. */
  | { kind: "lines"; left?: Line; right?: Line; hunk?: Hunk };

interface Block {
  oldStart: number;
  newStart: number;
  lines: Line[];
}

export interface Patch {
  /** The part of git's headers that the panel does not say already. */
  notes: string[];
  blocks: Block[];
}

const header = /^@@ -(\d+)(,0)?\S* \+(\d+)(,0)?\S* @@/;
const kinds = { "+": "add", "-": "del", " ": "same" } as const;
/** How many unchanged lines git shows around a change. */
const context = 3;

/** Reads one file's patch. A carriage return shows only where the lines' ends differ. */
export function parsePatch(text: string): Patch {
  const hunks = text.slice(Math.max(0, text.search(/^@@ /m)));
  const mixed = /(^|\n)[ +-]([^\n]*[^\r\n])?\n(?!\\)/.test(hunks);
  const patch: Patch = { notes: [], blocks: [] };
  let [oldAt, newAt, inHunk] = [0, 0, false];
  for (const source of (mixed ? text : text.replaceAll("\r\n", "\n")).split("\n")) {
    const found = header.exec(source);
    const lines = patch.blocks.at(-1)?.lines;
    const sign = source[0];
    if (found) {
      // A side with no lines is numbered by the line before it.
      oldAt = Number(found[1]) + (found[2] ? 1 : 0);
      newAt = Number(found[3]) + (found[4] ? 1 : 0);
      patch.blocks.push({ oldStart: oldAt, newStart: newAt, lines: [] });
      inHunk = true;
    } else if (inHunk && (sign === "+" || sign === "-" || sign === " ")) {
      const line: Line = { kind: kinds[sign], text: source.slice(1) };
      if (sign !== "+") line.old = oldAt++;
      if (sign !== "-") line.new = newAt++;
      lines?.push(line);
    } else if (inHunk && sign === "\\") {
      Object.assign(lines?.at(-1) ?? {}, { unended: true });
    } else {
      // A file that has become a link has a second header.
      inHunk = false;
      if (/^(old|new) mode /.test(source)) patch.notes.push(source);
    }
  }
  return patch;
}

function rowsOfRun(run: Line[], oldAt: number, newAt: number, sideBySide: boolean): Row[] {
  const removed = run.filter(({ kind }) => kind === "del");
  const added = run.filter(({ kind }) => kind === "add");
  const lefts = removed.map((line, at) => ({ ...line, partner: added[at] }));
  const rights = added.map((line, at) => ({ ...line, partner: removed[at] }));
  const hunk = {
    oldStart: removed.length > 0 ? oldAt : oldAt - 1,
    oldLines: removed.length,
    newStart: added.length > 0 ? newAt : newAt - 1,
    newLines: added.length,
  };
  const pairs = sideBySide
    ? Array.from({ length: Math.max(lefts.length, rights.length) }, (_, at) => ({ left: lefts[at], right: rights[at] }))
    : [...lefts.map((left) => ({ left })), ...rights.map((right) => ({ right }))];
  return pairs.map((pair, at) => ({ kind: "lines", ...pair, hunk: at === 0 ? hunk : undefined }));
}

const unchanged = (line: Line): Row => ({ kind: "lines", left: line, right: line });

function rowsOfBlock({ oldStart, newStart, lines }: Block, sideBySide: boolean) {
  const rows: Row[][] = [];
  let [oldAt, newAt] = [oldStart, newStart];
  let run: Line[] = [];
  for (const line of [...lines, undefined]) {
    if (line && line.kind !== "same") {
      run.push(line);
      continue;
    }
    rows.push(rowsOfRun(run, oldAt, newAt, sideBySide), line ? [unchanged(line)] : []);
    run = [];
    [oldAt, newAt] = [(line?.old ?? 0) + 1, (line?.new ?? 0) + 1];
  }
  return rows.flat();
}

interface Layout {
  sideBySide: boolean;
  /** The lines of the new file, once they have been read. */
  file?: string[];
  /** The runs of hidden lines that the reader has opened. */
  opened: [from: number, to: number][];
}

/** Rows for the lines between two blocks. `offset` leads from a line's new number to its old one. */
function rowsOfGap(from: number, to: number | undefined, offset: number, { file, opened }: Layout): Row[] {
  const last = to ?? file?.length;
  if (last !== undefined && last < from) return [];
  if (!file || last === undefined) return [{ kind: "gap", from, to }];
  const rows: Row[] = [];
  for (let number = from; number <= last; number++) {
    const text = file[number - 1];
    const previous = rows.at(-1);
    if (text !== undefined && opened.some(([first, end]) => first <= number && number <= end)) {
      rows.push(unchanged({ kind: "same", text, old: number + offset, new: number }));
    } else if (previous?.kind === "gap") previous.to = number;
    else rows.push({ kind: "gap", from: number, to: number });
  }
  return rows;
}

/** Lays a patch out. With `whole`, the patch is known to have all of the file's changes. */
export function layOut({ notes, blocks }: Patch, layout: Layout, whole = true): Row[] {
  const parts: Row[][] = [notes.map((text) => ({ kind: "note", text }))];
  let [oldNext, newNext] = [1, 1];
  for (const block of blocks) {
    parts.push(
      rowsOfGap(newNext, block.newStart - 1, oldNext - newNext, layout),
      rowsOfBlock(block, layout.sideBySide),
    );
    oldNext = block.oldStart + block.lines.filter(({ kind }) => kind !== "add").length;
    newNext = block.newStart + block.lines.filter(({ kind }) => kind !== "del").length;
  }
  const end = blocks.at(-1)?.lines.slice(-context);
  const mayGoOn = end?.length === context && end.every(({ kind, unended }) => kind === "same" && !unended);
  if (whole && mayGoOn) parts.push(rowsOfGap(newNext, undefined, oldNext - newNext, layout));
  return parts.flat();
}
