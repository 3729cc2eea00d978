import { createContext, type ReactNode, useContext, useEffect, useReducer } from "react";
import { useStore } from "zustand";
import type { Decider, Role, Session } from "../protocol.gen";
import { tilde } from "../ui/format";
import { originOf } from "../worktrees/origin";
import { accessOf } from "./access";
import type { Hub, HubState } from "./hub";
import { useOverview } from "./hubs";
import { MachineContext } from "./machineContext";
import { allows, roleOn } from "./roles";

const HubContext = createContext<Hub | undefined>(undefined);
/** The session that everything beneath is about. */
export const SessionContext = createContext<string | undefined>(undefined);

/** Names the hub that everything beneath talks to, and the machine that it is about: the hub's own, unless told. */
export function Through({ hub, machineId, children }: { hub: Hub; machineId?: string; children: ReactNode }) {
  return (
    <HubContext value={hub}>
      <MachineContext value={machineId}>{children}</MachineContext>
    </HubContext>
  );
}

export function useHub() {
  const hub = useContext(HubContext);
  if (!hub) throw new Error("There is no Through above this component");
  return hub;
}

export const useHubState = <T,>(select: (state: HubState) => T) => useStore(useHub().store, select);

export function useMachine() {
  const wanted = useContext(MachineContext);
  return useHubState(({ machines }) => machines.find(({ id, local }) => (wanted ? id === wanted : local)));
}

/** Whether the hub answers, which is enough for reading. */
export const useOnline = () => useHubState((state) => state.link.state === "open");

/** Whether the machine can be told anything. */
export function useReachable() {
  const machine = useMachine();
  return useOnline() && Boolean(machine?.online);
}

/** Whether this device has a role on the machine and, where there is one, in the session. */
export function useCan(needed: Role, sessionId?: string) {
  const machine = useMachine();
  const around = useContext(SessionContext);
  return useHubState((state) => {
    const session = state.sessions[sessionId ?? around ?? ""];
    const barred = session && !accessOf(state, machine, session.profiles).drive;
    return allows(barred ? "viewer" : roleOn(state.role, machine), needed);
  });
}

/** Whether this device made a decision, through any of its hubs. */
export const useIsMe = (by?: Decider) =>
  useOverview(({ hubs }) => Boolean(by?.deviceId) && hubs.some(({ state }) => state.deviceId === by?.deviceId));

export function useCatalog() {
  const machine = useMachine();
  return useHubState(({ catalogs }) => machine && catalogs[machine.id]);
}

export const useAgent = (name?: string) => useCatalog()?.agents.find((agent) => agent.name === name);

export const useAgentTitle = (name = "The agent") => useAgent(name)?.title ?? (name === "team" ? "A team" : name);

/** The folder by which a session is known, as its own machine's shell would show it. */
export function useFolder(session?: Session) {
  const home = useMachine()?.homeDir;
  return session ? tilde(originOf(session), home) : "";
}

/** This page's time, rendered again at the given interval. */
export function usePageNow(every = 20_000) {
  const [, tick] = useReducer((count: number) => count + 1, 0);
  useEffect(() => {
    const timer = setInterval(tick, every);
    return () => clearInterval(timer);
  }, [every]);
  return Date.now();
}

/** The time by the hub's clock. */
export const useHubNow = (every?: number) => usePageNow(every) + useHub().connection.clockOffset;

/** The time by the machine's clock. */
export const useNow = (every?: number) => useHubNow(every) - (useMachine()?.clockOffsetMs ?? 0);
