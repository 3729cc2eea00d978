export interface DiffLine {
  /** `note` is a line outside any hunk that is none of the usual headers. */
  kind: "file" | "gap" | "add" | "del" | "same" | "note";
  text: string;
  number?: number;
}

const hunkHeader = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;

/**
 * Reads a unified diff. A hunk's own counts say where it ends, so that content which looks like a
 * header stays content, and a line that is not understood is kept rather than dropped.
 */
export function parseDiff(diff: string): DiffLine[] {
  const lines: DiffLine[] = [];
  const source = diff.replace(/\n$/, "").split("\n");
  let [oldAt, oldLeft, newAt, newLeft] = [0, 0, 0, 0];
  for (let at = 0; at < source.length; at++) {
    const line = source[at] ?? "";
    const next = source[at + 1] ?? "";
    const inHunk = oldLeft > 0 || newLeft > 0;
    const hunk = hunkHeader.exec(line);
    if (hunk) {
      [oldAt, oldLeft, newAt, newLeft] = [Number(hunk[1]), Number(hunk[2] ?? 1), Number(hunk[3]), Number(hunk[4] ?? 1)];
      if (lines.length > 0 && lines.at(-1)?.kind !== "file") lines.push({ kind: "gap", text: "⋯" });
    } else if (!inHunk && line.startsWith("--- ") && next.startsWith("+++ ")) {
      lines.push({ kind: "file", text: fileName(line.slice(4), next.slice(4)) });
      at++;
    } else if (line.startsWith("+")) {
      lines.push({ kind: "add", text: line.slice(1), number: inHunk ? newAt++ : undefined });
      newLeft--;
    } else if (line.startsWith("-")) {
      lines.push({ kind: "del", text: line.slice(1), number: inHunk ? oldAt++ : undefined });
      oldLeft--;
    } else if (inHunk && (line === "" || line.startsWith(" "))) {
      lines.push({ kind: "same", text: line.slice(1), number: newAt++ });
      [oldAt, oldLeft, newLeft] = [oldAt + 1, oldLeft - 1, newLeft - 1];
    } else {
      lines.push({ kind: "note", text: line.replace(/^\\ /, "") });
    }
  }
  return withoutLineEnds(lines);
}

/** Leaves out the carriage returns of a file whose lines all end in one. Where the ends differ, that is part of the change. */
function withoutLineEnds(lines: DiffLine[]) {
  const files: DiffLine[][] = [[]];
  for (const line of lines) {
    if (line.kind === "file") files.push([]);
    files.at(-1)?.push(line);
  }
  return files.flatMap((file) => {
    const lacksEnd = (at: number) => file[at + 1]?.kind === "note" && file[at + 1]?.text.startsWith("No newline");
    const hasEnd = ({ kind }: DiffLine, at: number) => ["add", "del", "same"].includes(kind) && !lacksEnd(at);
    const mixed = file.some((line, at) => hasEnd(line, at) && !line.text.endsWith("\r"));
    return file.map((line, at) => (!mixed && hasEnd(line, at) ? { ...line, text: line.text.slice(0, -1) } : line));
  });
}

function fileName(...sides: [string, string]) {
  const names = sides.filter((side) => side !== "/dev/null");
  return [...new Set(names)].join(" → ");
}
