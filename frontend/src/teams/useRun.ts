import { useShallow } from "zustand/shallow";
import { useHubState, useReachable } from "../hub/context";
import { useCall } from "../hub/useCall";
import type { TeamRun, Transcript } from "../protocol.gen";
import { runOf } from "./membership";
import { assess } from "./progress";

/** All that the run view shows. What only the machine can tell is read again whenever files may have changed. */
export function useRun({ session, turns }: Transcript, team: TeamRun) {
  const reachable = useReachable();
  const sessionId = session.id;
  const going = session.status === "working" || session.status === "waiting";
  // A run that waits for a larger budget has stopped its members.
  const isRunning = going && turns.some(({ status }) => status === "running");
  const members = useHubState(
    useShallow(({ sessions }) => Object.values(sessions).filter((member) => runOf(member) === sessionId)),
  );
  const ended = team.attempts.filter(({ outcome }) => outcome).length;
  const stage = `${going} ${ended} ${team.applied} ${members.map(({ lastTurn }) => lastTurn)}`;
  const { value, error, reload } = useCall("team/get", { sessionId }, { stage });
  const waiting = members.filter(({ status }) => status === "waiting").map(({ id }) => id);
  return {
    session,
    team,
    going,
    members,
    tried: assess(team, isRunning, waiting, value?.stale ?? []),
    results: value?.results,
    error: reachable ? error : undefined,
    reload,
  };
}

export type Run = ReturnType<typeof useRun>;
