import { expect, test } from "vitest";
import type { Entry, Tool } from "../protocol.gen";
import { foldRepeats } from "./repeats";

const time = "2026-01-01T00:00:00Z";
const entry = (more: Partial<Entry>): Entry => ({ id: "", kind: "tool", text: "", createdAt: time, ...more });
const call = (command: string, tool: Partial<Tool> = {}, more: Partial<Entry> = {}) =>
  entry({
    tool: { name: "bash", kind: "execute", title: command, status: "completed", input: { command }, command, ...tool },
    completedAt: time,
    ...more,
  });
const thought = entry({ kind: "reasoning", text: "Hm." });
const error = (text: string) => entry({ kind: "notice", error: true, text });

/** Each row as its count, or as 1 if it is an ordinary one. */
function counts(entries: Entry[], unfolded?: Entry) {
  const rows = entries.map((entry) => ({ entry, depth: 0, calls: 0 }));
  const options = { standsAlone: ({ label }: Entry) => Boolean(label), isUnfolded: (one: Entry) => one === unfolded };
  return foldRepeats(rows, options).map(({ run }) => run?.count ?? 1);
}

const [ls, pwd] = [call("ls"), call("pwd")];

test("three equal calls in a row fold, whatever they printed or was thought between them", () => {
  expect(counts([ls, ls, pwd, ls, thought, call("ls", { output: "other" }), ls, thought])).toEqual([1, 1, 1, 3, 1]);
});

test("a call that differs, is running or has something of its own to show ends the run", () => {
  const by = { kind: "person", name: "laptop" } as const;
  const resolution = { by, at: time, feedback: "carefully" };
  const others = [
    call("ls", { status: "failed" }),
    call("ls", { input: { command: "ls", timeout: 5 } }),
    call("ls", { truncated: { input: "a blob" } }),
    call("ls", {}, { completedAt: undefined }),
    call("ls", {}, { label: "here" }),
    call("ls", {}, { decision: { interactionId: "1", kind: "approval", status: "approved", resolution } }),
    entry({ kind: "assistant", text: "Again." }),
  ];
  for (const other of others) expect(counts([ls, ls, ls, other, ls])).toEqual([3, 1, 1]);
});

test("an error is one row however often it comes", () => {
  expect(counts([error("full"), error("full"), error("gone")])).toEqual([2, 1]);
});

test("a run is unfolded by any of its entries", () => {
  const middle = call("ls");
  expect(counts([ls, thought, middle, ls], middle)).toEqual([3, 1, 1, 1, 1]);
});
