import { expect, test } from "vitest";
import { limitsOf, mayDrive, type Profiles } from "./limits";

const defined: Profiles = {
  careful: { maxMode: "ask" },
  editor: { maxMode: "auto", allowedTools: ["read", "write"] },
  nowrite: { disabledTools: ["write"] },
  reviewer: { maxMode: "plan", allowedTools: ["read"], memory: false },
  amnesic: { memory: false },
};

test("profiles combine only to become tighter", () => {
  expect(limitsOf(defined, ["editor", "careful", "nowrite", "amnesic"])).toMatchObject({
    maxMode: "ask",
    allowedTools: ["read"],
    memory: false,
  });
});

test.each([
  [[], [], true],
  [["careful"], [], false],
  [["careful"], ["editor"], false],
  [["careful", "nowrite", "editor", "amnesic"], ["reviewer"], true],
  [["nowrite"], ["editor"], false],
  [["editor"], ["careful", "nowrite"], false],
  [["amnesic"], ["careful"], false],
  [["unknown"], ["reviewer"], false],
  [["unknown"], ["unknown"], true],
])("a device under %j drives a session under %j: %s", (under, profiles, may) => {
  expect(mayDrive(under, { profiles }, defined)).toBe(may);
});
