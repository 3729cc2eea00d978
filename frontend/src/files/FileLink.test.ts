import { expect, test } from "vitest";
import { placeIn } from "./FileLink";

test("a path is told from code, and its line is read", () => {
  expect(["src/cart.css:12", "/a/b.go#L3-L5", "notes.md", "C:\\a\\b.rs:7:2"].map(placeIn)).toEqual([
    { path: "src/cart.css", line: 12 },
    { path: "/a/b.go", line: 3 },
    { path: "notes.md" },
    { path: "C:\\a\\b.rs", line: 7 },
  ]);
  for (const code of ["cart.total", "npm run a.js", "a/b", "https://example.com/a.md", "javascript:a.js", "1/2.5"])
    expect(placeIn(code), code).toBeUndefined();
});
