import { expect, test } from "vitest";
import { draftOf, rulesOf, wordsOf } from "./drafts";

test("a command is split as a shell would", () => {
  expect(wordsOf(` CI=* go  test -run "A B"'c' d\\ e `)).toEqual(["CI=*", "go", "test", "-run", "A Bc", "d e"]);
  for (const unfinished of ["", "echo 'a b", "echo a\\"]) expect(wordsOf(unfinished)).toBeUndefined();
});

test("a rule that is not edited is saved as it was suggested", () => {
  const rules = [
    { action: "allow" as const, command: ["C:\\Program Files\\go", `it's "$x"`, "é😀"], tool: "Bash" },
    { action: "allow" as const, path: "src/\\[id\\]/**", tool: "edit" },
    { action: "allow" as const, tool: "mcp__notes__add" },
  ];
  expect(rulesOf("allow", rules.map(draftOf))).toEqual(rules);
});
