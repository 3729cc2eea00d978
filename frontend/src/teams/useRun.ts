import { useCallback } from "react";
import { useShallow } from "zustand/shallow";
import { useFresh } from "../changes/useFresh";
import { useHub, useHubState, useReachable } from "../hub/context";
import type { Session, TeamRun } from "../protocol.gen";
import { useOnFocus } from "../ui/useOnFocus";
import { runOf } from "./membership";
import { assess } from "./progress";

/** All that the run view shows. What only the machine can tell is read again whenever files may have changed. */
export function useRun(session: Session, team: TeamRun) {
  const hub = useHub();
  const reachable = useReachable();
  const sessionId = session.id;
  const going = session.status === "working" || session.status === "waiting";
  const members = useHubState(
    useShallow(({ sessions }) => Object.values(sessions).filter((member) => runOf(member) === sessionId)),
  );
  const ended = team.attempts.filter(({ outcome }) => outcome).length;
  const stage = `${going} ${ended} ${team.applied} ${members.map(({ lastTurn }) => lastTurn)} ${reachable}`;
  const { value, error, reload } = useFresh(
    useCallback(() => hub.call("team/get", { sessionId }), [hub, sessionId]),
    stage,
  );
  useOnFocus(reload);
  const waiting = members.filter(({ status }) => status === "waiting").map(({ id }) => id);
  return {
    session,
    team,
    going,
    members,
    tried: assess(team, going, waiting, value?.stale ?? []),
    /** A new array each time that the machine has been asked. */
    results: value?.results,
    error: reachable ? error : undefined,
    reload,
  };
}

export type Run = ReturnType<typeof useRun>;
