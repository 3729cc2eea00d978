import { useState } from "react";
import { useReachable } from "../hub/context";
import { useCall } from "../hub/useCall";
import { useAccess } from "../profiles/useAccess";
import type { Session } from "../protocol.gen";

/** The checks and the comments, read again whenever the session's home has learned something of them. */
export function usePull({ id: sessionId, pullRequest, pull, trashedAt }: Session) {
  const enabled = Boolean(pullRequest) && !trashedAt;
  return useCall("pull/get", { sessionId }, { enabled, stage: JSON.stringify([pullRequest, pull]) });
}

/** Whether this device can hand over, dismiss and watch just now. */
export function useMayAct(session: Session) {
  const reachable = useReachable();
  return useAccess(session.profiles).drive && reachable && !session.trashedAt;
}

/** Keeps buttons off while what one of them does is under way, since reading a log takes a while. */
export function useBusy() {
  const [busy, setBusy] = useState(false);
  async function during(work: () => Promise<unknown>) {
    setBusy(true);
    await work().finally(() => setBusy(false));
  }
  return [busy, during] as const;
}
