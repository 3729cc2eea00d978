import { useEffect } from "react";
import { useCan, useHub, useHubState, useMachine, useReachable } from "../hub/context";
import type { Session } from "../protocol.gen";
import { limitsOf, profilesOn } from "./limits";

function useDefined() {
  const machine = useMachine();
  return useHubState(({ profiles }) => machine && profiles[machine.id]);
}

/** The machine's profiles, read afresh: nothing announces a reload. If that fails, the last known ones serve. */
export function useProfiles() {
  const hub = useHub();
  const machineId = useMachine()?.id;
  const reachable = useReachable();
  useEffect(() => {
    if (reachable && machineId) hub.refreshProfiles(machineId).catch(() => {});
  }, [hub, machineId, reachable]);
  return useDefined() ?? {};
}

/** What a session's profiles allow. */
export const useLimits = (session?: Session) => limitsOf(useDefined(), session?.profiles);

/** The profiles that restrict this device on the machine. */
export const useUnder = () =>
  profilesOn(
    useHubState(({ under }) => under),
    useMachine(),
  );

/** Whether this device may change what reaches more than one of the machine's sessions. */
export const useCanTeach = () => [useCan("operator"), useUnder().length === 0].every(Boolean);
