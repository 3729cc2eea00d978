import { expect, test } from "vitest";
import type { Halt, Question } from "../protocol.gen";
import { answersOf, firstReplies } from "./replies";

function untouched(labels: string[], halt?: Halt) {
  const questions: Question[] = [{ id: "q", text: "?", required: true, options: labels.map((label) => ({ label })) }];
  return answersOf(questions, firstReplies({ halt, questions }));
}

test("only a halt with one option can be answered untouched", () => {
  expect(untouched(["Go on"], { reason: "room" })).toEqual({ q: ["Go on"] });
  expect(untouched(["Raise it to $2", "Raise it to $5"], { reason: "budget" })).toBeUndefined();
  expect(untouched(["Delete it"])).toBeUndefined();
});
