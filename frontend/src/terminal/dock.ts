import { create } from "zustand";
import { useAccess } from "../profiles/useAccess";
import type { Session } from "../protocol.gen";
import { recall, remember } from "../storage";

export type Tab = { kind: "terminal"; id?: string } | { kind: "script"; name: string } | { kind: "processes" };

interface Dock {
  /** The tab that is on show for each session whose dock is open. With no id, it is the newest terminal. */
  tabs: Record<string, Tab | undefined>;
  /** In pixels. */
  height: number;
  /** The session whose terminals have just been asked for: one is opened if it has none, and takes the focus. */
  wanted?: string;
}

const key = "dock";
const mostShown = 100;

export const useDock = create<Dock>(() => ({ tabs: {}, height: 280, ...recall<Dock>(key) }));

useDock.subscribe(({ tabs, height }) => remember(key, { tabs, height }));

const othersThan = (sessionId: string) => Object.entries(useDock.getState().tabs).filter(([id]) => id !== sessionId);

export function hideDock(sessionId: string) {
  useDock.setState({ tabs: Object.fromEntries(othersThan(sessionId)), wanted: undefined });
}

export function showTab(sessionId: string, tab: Tab) {
  const tabs = { ...Object.fromEntries(othersThan(sessionId).slice(1 - mostShown)), [sessionId]: tab };
  useDock.setState({ tabs, wanted: tab.kind === "terminal" ? sessionId : undefined });
}

export const useTerminalShown = (sessionId: string) => useDock(({ tabs }) => tabs[sessionId]?.kind === "terminal");

export function toggleTerminal(sessionId: string) {
  if (useDock.getState().tabs[sessionId]?.kind === "terminal") hideDock(sessionId);
  else showTab(sessionId, { kind: "terminal" });
}

export const isDockKey = (event: KeyboardEvent) => event.ctrlKey && event.code === "Backquote";

export function useHasTerminals(session: Session) {
  return useAccess(session.profiles).terminals && !session.trashedAt;
}
