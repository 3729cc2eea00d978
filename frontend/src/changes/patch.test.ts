import { expect, test } from "vitest";
import { layOut, parsePatch, type Row } from "./patch";
import { changedWords } from "./words";

const head = "diff --git a/a b/a\nold mode 100644\nnew mode 100755\nindex 1..2\n--- a/a\n+++ b/a\n";

function describe(row: Row) {
  if (row.kind === "note") return row.text;
  if (row.kind === "gap") return `${row.from}…${row.to ?? ""}`;
  const { left, right } = row;
  return left === right ? `${left?.old}=${left?.new} ${left?.text}` : `${left?.text ?? ""}|${right?.text ?? ""}`;
}

const plain = { sideBySide: false, opened: [] };
const texts = (lines: string) => layOut(parsePatch(`${head}@@ -1 +1 @@\n${lines}`), plain).map(describe);

test("a file with CRLF reads like any other, and a change of line ends shows", () => {
  expect(texts("-one\r\n+two\r\n")).toEqual(["old mode 100644", "new mode 100755", "one|", "|two"]);
  expect(texts("-one\n+one\r\n").slice(2)).toEqual(["one|", "|one\r"]);
});

const patch = parsePatch("@@ -4,7 +4,8 @@\n 4\n-5\n+five\n+and more\n 6\n--- 7\n 8\n 9\n 10\n");

test("side by side, a line stands beside its replacement, and each run of changes has its hunk", () => {
  const rows = layOut(patch, { ...plain, sideBySide: true });
  expect(rows.map(describe).slice(0, 6)).toEqual(["1…3", "4=4 4", "5|five", "|and more", "6=7 6", "-- 7|"]);
  expect(rows.flatMap((row) => (row.kind === "lines" && row.hunk) || [])).toEqual([
    { oldStart: 5, oldLines: 1, newStart: 5, newLines: 2 },
    { oldStart: 7, oldLines: 1, newStart: 7, newLines: 0 },
  ]);
});

test("hidden lines open in parts, with both their numbers", () => {
  const file = Array.from({ length: 13 }, (_, at) => `line ${at + 1}`);
  const added = parsePatch("@@ -3,3 +3,4 @@\n+new\n a\n b\n c\n");
  expect(layOut(added, plain).map(describe).at(-1)).toBe("7…");
  const rows = layOut(added, { sideBySide: false, file, opened: [[2, 7]] }).map(describe);
  expect([...rows.slice(0, 2), ...rows.slice(-2)]).toEqual(["1…1", "2=2 line 2", "6=7 line 7", "8…13"]);
});

test("only the words that differ are marked, and none in lines that share little", () => {
  const marked = (older: string, newer: string) =>
    changedWords(older, newer).map((ranges, side) => ranges.map((range) => [older, newer][side]?.slice(...range)));
  expect(marked("const total = sum(items);", "const grand total = add up(items);")).toEqual([
    ["sum"],
    ["grand ", "add up"],
  ]);
  expect(marked("return cached", "throw new Error(reason);")).toEqual([[], []]);
});
