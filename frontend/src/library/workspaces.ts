import { create } from "zustand";
import { useHubState, useMachine } from "../hub/context";
import { originOf } from "../worktrees/origin";

/** The folders of the machine's sessions, the last used first. */
export function useWorkspaces() {
  const machine = useMachine();
  const sessions = Object.values(useHubState(({ sessions }) => sessions))
    .filter(({ machineId }) => machineId === machine?.id)
    .sort((a, b) => Date.parse(b.updatedAt) - Date.parse(a.updatedAt));
  return [...new Set(sessions.map(originOf))];
}

/** The workspace that the Skills tab shows, by its machine's id. */
export const useShownWorkspace = create<Partial<Record<string, string>>>(() => ({}));
