import { useCan, useHub, useReachable } from "../hub/context";
import { kindOf, messageOf } from "../hub/errors";
import { useRead } from "../hub/useCall";
import type { Session } from "../protocol.gen";

/** Asks a session's machine for its folder. Once that has answered, `reason` is set if the folder is gone. */
export function useGone(session: Session, wanted = true): { reason?: string } | undefined {
  const hub = useHub();
  const enabled = [wanted, useCan("operator"), useReachable()].every(Boolean);
  async function read() {
    try {
      await hub.call("workspace/read", { sessionId: session.id, path: "." });
      return {};
    } catch (error) {
      return kindOf(error) === "not_found" ? { reason: messageOf(error) } : {};
    }
  }
  const key: [string, ...unknown[]] = ["is present", session.id, session.status, session.leafId];
  return useRead("workspace/read", key, read, { enabled }).value;
}
