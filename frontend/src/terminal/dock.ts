import { create } from "zustand";
import { useAccess } from "../profiles/useAccess";
import type { Session } from "../protocol.gen";
import { recall, remember } from "../storage";

interface Dock {
  /** The sessions whose terminals are on show. */
  shown: string[];
  /** In pixels. */
  height: number;
  /** The session whose terminals have just been asked for: one is opened if it has none, and takes the focus. */
  wanted?: string;
}

const key = "terminals";
const mostShown = 100;

export const useDock = create<Dock>(() => ({ shown: [], height: 280, ...recall<Dock>(key) }));

useDock.subscribe(({ shown, height }) => remember(key, { shown, height }));

export const hideDock = (sessionId: string) =>
  useDock.setState(({ shown }) => ({ shown: shown.filter((id) => id !== sessionId), wanted: undefined }));

export function toggleDock(sessionId: string) {
  const { shown } = useDock.getState();
  if (shown.includes(sessionId)) hideDock(sessionId);
  else useDock.setState({ shown: [...shown, sessionId].slice(-mostShown), wanted: sessionId });
}

export const isDockKey = (event: KeyboardEvent) => event.ctrlKey && event.code === "Backquote";

export function useHasTerminals(session: Session) {
  return useAccess(session.profiles).terminals && !session.trashedAt;
}
