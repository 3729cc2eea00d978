import type { Attempt, Entry, Step, TeamRun } from "../protocol.gen";

/** How an attempt stands. `other` is an outcome that is neither success nor failure, such as a reviewer's "revise". */
export type Standing = "working" | "waiting" | "stopped" | "good" | "bad" | "other";

/** An attempt, with what its run and its machine add to it. */
export interface Tried extends Attempt {
  /** Among the run's attempts, from 1. */
  place: number;
  standing: Standing;
  stale: boolean;
}

const flatten = (steps: Step[]) => steps.flatMap((step) => [step, ...(step.parallel ?? [])]);

/** `waiting` holds the members that need a person, and `stale` the places of the gates whose files have changed. */
export function assess({ steps, attempts }: TeamRun, going: boolean, waiting: string[], stale: number[]): Tried[] {
  const successes = new Map(flatten(steps).map(({ name, outcomes }) => [name, outcomes[0]]));
  function standingOf({ step, kind, outcome, sessionId = "" }: Attempt): Standing {
    if (outcome && outcome === successes.get(step)) return "good";
    if (outcome) return ["fail", "error", "reject"].includes(outcome) ? "bad" : "other";
    if (!going) return "stopped";
    return kind === "gate" || (kind === "agent" && !waiting.includes(sessionId)) ? "working" : "waiting";
  }
  return attempts.map((attempt, at) => ({
    ...attempt,
    place: at + 1,
    standing: standingOf(attempt),
    stale: stale.includes(at),
  }));
}

export const latest = (tried: Tried[], step: string, on?: string) =>
  tried.findLast((attempt) => attempt.step === step && attempt.for === on);

/** The outcome of each time that a step has ended. A group has no attempts: it passes when all in it succeed. */
export function outcomesOf({ name, parallel }: Step, tried: Tried[]): string[] {
  const ended = (step: string) => tried.filter((attempt) => attempt.step === step && attempt.outcome);
  if (!parallel?.length) return ended(name).flatMap(({ outcome }) => outcome ?? []);
  const each = parallel.map(({ name }) => ended(name));
  return Array.from({ length: Math.min(...each.map(({ length }) => length)) }, (_, round) =>
    each.every((attempts) => attempts[round]?.standing === "good") ? "pass" : "fail",
  );
}

/** The jumps between steps, the shortest first, each in the innermost lane where it crosses no other. */
export function arcsOf(steps: Step[]) {
  const arcs = steps
    .flatMap(({ on = {} }, from) =>
      Object.entries(on).map(([outcome, { goto }]) => ({
        outcome,
        from,
        to: steps.findIndex(({ name }) => name === goto),
        lane: 0,
      })),
    )
    .filter(({ from, to }) => to >= 0 && to !== from + 1)
    .map((arc) => ({ ...arc, top: Math.min(arc.from, arc.to), bottom: Math.max(arc.from, arc.to) }))
    .sort((a, b) => a.bottom - a.top - (b.bottom - b.top));
  for (const arc of arcs) {
    const crossed = arcs.filter(({ top, bottom }) => top <= arc.bottom && bottom >= arc.top);
    arc.lane = 1 + Math.max(...crossed.map(({ lane }) => lane));
  }
  return arcs;
}

/** What a gate has printed so far. */
export const liveOutput = ({ place }: Tried, entries: Entry[]) =>
  entries.findLast(({ tool }) => tool?.attempt === place)?.tool?.output;
