import { expect, test } from "vitest";
import { type EntryField, edited, show } from "./entryFields";

const tools: EntryField = { key: "tools", label: "Tools", kind: "lines" };
const env: EntryField = { key: "env", label: "Variables", kind: "pairs" };
const memory: EntryField = { key: "memory", label: "Memory", kind: "switch", usual: true };
const fields = [tools, env, memory];

test("what was not changed stays as the file has it", () => {
  const entry = { tools: [], env: { PORT: 80 }, memory: "no", other: 1 };
  const typed = { tools: show(tools, entry.tools), env: show(env, entry.env), memory: show(memory, entry.memory) };
  expect(typed).toEqual({ tools: "[]", env: "PORT=80", memory: "false" });
  expect(edited(entry, fields, typed)).toEqual(entry);
});

test("an emptied field and a switch at its default leave their keys out", () => {
  const next = edited({ tools: ["read"], memory: false }, fields, {
    tools: " ",
    env: "A = b=c\r\n\nD=",
    memory: "true",
  });
  expect(next).toStrictEqual({ env: { A: "b=c", D: "" } });
});

test("a variable needs a name", () => {
  expect(() => edited({}, fields, { env: "secret" })).toThrow("Variables: write each line as NAME=value.");
});
