import { useCan } from "../hub/context";
import { hasTool } from "../profiles/limits";
import { useLimits } from "../profiles/useProfiles";
import type { Profile, Session } from "../protocol.gen";

export const allowsByHand = (limits: Profile) => hasTool(limits, "bash") && limits.maxMode !== "plan";

/** Whether this device may run commands, and change files or branches, in the agent's place. */
export function useByHand(session: Session) {
  const limits = useLimits(session);
  return useCan("operator", session.id) && !session.trashedAt && allowsByHand(limits);
}
