import { expect, test } from "vitest";
import type { Tool } from "../protocol.gen";
import { describe } from "./describe";

test.each<[Partial<Tool>, string]>([
  [{ name: "write", kind: "edit", paths: ["/shop/a.go"] }, "Wrote a.go"],
  [{ name: "glob", kind: "search", input: { pattern: "*.go", path: "/shop/api" } }, "Found files *.go in api"],
  [{ name: "bash", kind: "execute", command: "make", status: "running" }, "Run make"],
  [{ name: "team-roster", kind: "execute", command: "make" }, "Asked to allow make"],
  [{ name: "todo", kind: "think" }, "Updated the to-do list"],
  [{ name: "edit", input: { path: "a.go" }, status: "failed" }, "Edit a.go"],
  [{ name: "ask_user", input: "{not json", status: "failed" }, "Ask a question"],
  [{ name: "read", kind: "read", input: { path: "output:1f" } }, "Its own title"],
  [{ name: "grep", kind: "search", input: { query: "x" } }, "Its own title"],
])("%j is described as %s", (tool, line) => {
  const call: Tool = { name: "", kind: "other", title: "Its own title", status: "completed", ...tool };
  const { verb = "", subject } = describe(call, undefined, "/shop");
  expect(`${verb} ${subject}`.trim()).toBe(line);
});
