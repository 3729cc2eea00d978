import { expect, test } from "vitest";
import { parseDiff } from "./parseDiff";

test("numbers the lines of several hunks and files", () => {
  const diff =
    "--- x\n+++ x\n@@ -4,2 +4,2 @@\n a\n-b\n+c\n@@ -9 +9,0 @@\n-d\n--- /dev/null\n+++ y\n@@ -0,0 +1 @@\n+e\n";
  expect(parseDiff(diff)).toEqual([
    { kind: "file", text: "x" },
    { kind: "same", text: "a", number: 4 },
    { kind: "del", text: "b", number: 5 },
    { kind: "add", text: "c", number: 5 },
    { kind: "gap", text: "⋯" },
    { kind: "del", text: "d", number: 9 },
    { kind: "file", text: "y" },
    { kind: "add", text: "e", number: 1 },
  ]);
});

test("shows content that looks like a header as content", () => {
  expect(parseDiff("@@ -1 +1 @@\n--- a/x\n+++ b/x\n")).toEqual([
    { kind: "del", text: "-- a/x", number: 1 },
    { kind: "add", text: "++ b/x", number: 1 },
  ]);
});

test("drops nothing that lies outside a hunk", () => {
  expect(parseDiff("@@ -0,0 +1 @@\n+a\n+b\nsomething else").map(({ text }) => text)).toEqual([
    "a",
    "b",
    "something else",
  ]);
});

test("shows a carriage return only in a file whose lines end differently, or inside a line", () => {
  const texts = (diff: string) => parseDiff(diff).map(({ text }) => text);
  const windows = "--- w\n+++ w\n@@ -1,2 +1,2 @@\n a\r\n-b\r\n+c\rd\n\\ No newline at end of file\n";
  const changed = "--- m\n+++ m\n@@ -1 +1 @@\n-a\n+a\r\n";
  expect(texts(windows + changed)).toEqual(["w", "a", "b", "c\rd", "No newline at end of file", "m", "a", "a\r"]);
});
