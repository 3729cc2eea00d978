import { expect, test } from "vitest";
import { budgetOf, lengthOf, typedOf } from "./amounts";

test("a budget is read as people type it", () => {
  expect(budgetOf({ cost: " $1,200.50", tokens: "1.5M", time: "1H 30m" })).toEqual({
    cost: 1200.5,
    tokens: 1_500_000,
    time: "1h30m",
  });
  expect(budgetOf(typedOf())).toBeUndefined();
  expect(budgetOf(typedOf({ cost: 0, tokens: 0 }))).toEqual({ cost: 0, tokens: 0 });
});

test.each(["7,50", "-1", "five", "k", "1e9"])("%s is refused, and not guessed at", (cost) => {
  expect(() => budgetOf({ ...typedOf(), cost })).toThrow("is not an amount");
});

test("a time has no part that is zero", () => {
  expect([45, 60, 3600, 5400].map(lengthOf)).toEqual(["45s", "1m", "1h", "1h30m"]);
});
