import { expect, test } from "vitest";
import { rowsOfPatch } from "./patch";

const head = "diff --git a/a b/a\nold mode 100644\nnew mode 100755\nindex 1..2\n--- a/a\n+++ b/a\n@@ -1 +1 @@\n";
const texts = (lines: string) => rowsOfPatch(head + lines).map(({ text }) => text);

test("a file with CRLF reads like any other, and a change of line ends shows", () => {
  expect(texts("-one\r\n+two\r\n")).toEqual(["old mode 100644", "new mode 100755", "one", "two"]);
  expect(texts("-one\n+one\r\n").slice(2)).toEqual(["one", "one\r"]);
});
