import { expect, test } from "vitest";
import type { EntryKind, Node } from "../protocol.gen";
import { childrenOf, layOut } from "./layout";

const node = (entryId: string, parentId: string, kind: EntryKind, active = false, label?: string): Node => ({
  entryId,
  parentId,
  kind,
  active,
  label,
  text: "",
});

const draw = (nodes: Node[], leafId?: string, unfolded: string[] = []) =>
  layOut(childrenOf(nodes), leafId, new Set(unfolded)).map(
    ({ key, depth, starts, run }) => `${" ".repeat(depth)}${starts ? "+" : ""}${key}${run ? `×${run.length}` : ""}`,
  );

test("the active branch runs straight, and the others are set in where they leave it", () => {
  const nodes = [
    node("first", "", "user"),
    node("a", "", "user", true),
    node("b", "a", "user", true),
    node("c", "a", "user"),
    node("d", "c", "user"),
    node("e", "c", "user"),
    node("after", "b", "user"),
  ];
  expect(draw(nodes, "b")).toEqual([" +first", "a", " +c", "  +d", " e", "b", " +after"]);
});

test("a run of tool calls folds, but hides no label, fork or leaf", () => {
  const chain = [..."abcdefgh"].map((id, at, ids) =>
    node(id, ids[at - 1] ?? "", "tool", true, id === "c" ? "kept" : undefined),
  );
  const nodes = [...chain, node("side", "e", "user")];
  expect(draw(nodes, "h")).toEqual(["run-a×2", "c", "run-d×2", " +side", "run-f×2", "h"]);
  expect(draw(nodes, "h", ["run-a"]).slice(0, 4)).toEqual(["run-a×2", "a", "b", "c"]);
});

test("a branch of 200,000 entries is laid out", () => {
  const nodes = Array.from({ length: 200_000 }, (_, at) =>
    node(`${at}`, at ? `${at - 1}` : "", at % 4 ? "tool" : "user", true),
  );
  expect(draw(nodes)).toHaveLength(100_000);
});
