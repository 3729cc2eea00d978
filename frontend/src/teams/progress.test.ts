import { expect, test } from "vitest";
import type { Attempt, Entry, Step, TeamRun } from "../protocol.gen";
import { arcsOf, assess, liveOutput, outcomesOf } from "./progress";

const gate = (name: string, on?: Step["on"]): Step => ({ name, kind: "gate", outcomes: ["pass", "fail"], on });
const checks: Step = { ...gate("checks"), kind: "parallel", parallel: [gate("lint"), gate("test")] };
const runWith = (...attempts: Partial<Attempt>[]) =>
  ({ steps: [checks], attempts: attempts.map((attempt) => ({ kind: "gate", ...attempt })) }) as TeamRun;

test("an attempt with no outcome is at work, waits, or was stopped", () => {
  const run = runWith({ sessionId: "a" }, { kind: "agent", sessionId: "a" }, { kind: "agent" }, { kind: "approval" });
  const standings = (going: boolean) => assess(run, going, ["a"], []).map(({ standing }) => standing);
  expect(standings(true)).toEqual(["working", "waiting", "working", "waiting"]);
  expect(standings(false)).toEqual(["stopped", "stopped", "stopped", "stopped"]);
});

test("a group has an outcome once all in it have ended", () => {
  const ends = ["lint pass", "test fail", "test pass", "lint pass", "lint fail", "test"].map((end) => end.split(" "));
  const tried = assess(runWith(...ends.map(([step, outcome]) => ({ step, outcome }))), true, [], []);
  expect(outcomesOf(checks, tried)).toEqual(["fail", "pass"]);
});

test("a longer jump goes round a shorter one, and the straight path has no arc", () => {
  const steps = [
    gate("a", { pass: { goto: "b" }, fail: { goto: "end" } }),
    gate("b", { fail: { goto: "a" } }),
    gate("c", { fail: { goto: "a" } }),
    gate("d", { fail: { goto: "d" } }),
  ];
  expect(arcsOf(steps).map(({ from, to, lane }) => `${from} to ${to} in ${lane}`)).toEqual([
    "3 to 3 in 1",
    "1 to 0 in 1",
    "2 to 0 in 2",
  ]);
});

test("gates whose titles are alike each show their own output", () => {
  const tried = assess(runWith({ step: "a on b", for: "c" }, { step: "a", for: "b on c" }), true, [], []);
  const entries = [1, 2].map((attempt) => ({ tool: { title: "a on b on c", attempt, output: `${attempt}` } }) as Entry);
  expect(tried.map((attempt) => liveOutput(attempt, entries))).toEqual(["1", "2"]);
});
