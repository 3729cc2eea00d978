import { useCallback } from "react";
import { useHub } from "../hub/context";
import { useLoad } from "../hub/useLoad";
import type { Interaction } from "../protocol.gen";

/**
 * Whether a request is for the operator's own command or a worktree's set-up, neither of which an allow rule
 * covers. An agent's tool may have the same name, so the turn decides. Until it has been read, the name does.
 */
export function useByOperator({ sessionId, turnId = "", tool }: Interaction) {
  const hub = useHub();
  const named = tool?.name === "shell";
  const load = useCallback(() => hub.call("turn/get", { sessionId, turnId }), [hub, sessionId, turnId]);
  const { value } = useLoad(named ? load : undefined);
  return { byOperator: value ? Boolean(value.turn.shell) : named, setup: Boolean(value?.turn.shell?.setup) };
}
