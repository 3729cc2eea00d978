import { diffRows } from "../tools/Diff";

/** The part of git's headers that the panel does not say already. */
const modeChange = /^(old|new) mode /;

/** One file's patch as rows, without git's headers. A carriage return shows only where the lines' ends differ. */
export function rowsOfPatch(patch: string) {
  const hunks = patch.slice(Math.max(0, patch.search(/^@@ /m)));
  const mixed = /(^|\n)[ +-]([^\n]*[^\r\n])?\n(?!\\)/.test(hunks);
  const rows = diffRows(mixed ? patch : patch.replaceAll("\r\n", "\n"));
  const start = rows.findIndex(({ number }) => number !== undefined);
  return rows.filter(({ kind, text }, at) => kind !== "file" && ((start >= 0 && at >= start) || modeChange.test(text)));
}
