// Two sessions side by side. The route names the one that has the focus, and all that acts on "the open session" acts on that.

import { create } from "zustand";
import { recall, remember } from "../storage";
import { go, href, type Navigation, useNavigation } from "./navigation";

interface Panes {
  /** The session that has not got the focus. */
  other?: { id: string; side: "left" | "right"; panel?: Navigation["panel"] };
  /** The session that last had it. */
  focusedId?: string;
  previousId?: string;
  room: boolean;
}

const wide = matchMedia("(min-width: 1080px)");

export const usePanes = create<Panes>(() => ({ other: recall<Panes["other"]>("beside"), room: wide.matches }));

export const hasRoomForTwo = () => usePanes.getState().room;

function setOther(other: Panes["other"]) {
  usePanes.setState({ other });
  remember("beside", other && { id: other.id, side: other.side });
}

function besideIn({ other, room }: Panes, { route }: Navigation) {
  return room && route.page === "session" && route.id !== other?.id ? other?.id : undefined;
}

/** The id of the session that shows beside the open one. */
export const beside = () => besideIn(usePanes.getState(), useNavigation.getState());
export const useBeside = () => besideIn(usePanes(), useNavigation());

/** Opens a session, and keeps the one that is open in view. */
export function openBeside(id: string) {
  const { route, panel } = useNavigation.getState();
  if (route.page === "session" && route.id !== id) {
    const side = usePanes.getState().other?.side === "left" ? "right" : "left";
    setOther({ id: route.id, side, panel });
    useNavigation.setState({ panel: undefined });
  }
  go({ page: "session", id });
}

export const closeOther = () => setOther(undefined);

/** Closes one of the two. */
export function closePane(id: string) {
  if (id !== beside()) focusOther();
  closeOther();
}

/** Moves the focus across without a step in the browser's history. */
export function focusOther() {
  const id = beside();
  if (!id) return;
  const route = { page: "session", id } as const;
  history.replaceState(null, "", href(route));
  remember("route", href(route));
  useNavigation.setState({ route });
}

/** Goes to the other of the two or, with only one, opens the one before it beside it. It reports whether it could. */
export function split() {
  const { previousId, room } = usePanes.getState();
  const onSession = useNavigation.getState().route.page === "session";
  if (beside()) focusOther();
  else if (room && onSession && previousId) openBeside(previousId);
  else return false;
  return true;
}

/** Going to the session that is beside trades the two's roles, and not their places. */
function onRoute({ route, panel }: Navigation) {
  const { other, focusedId } = usePanes.getState();
  if (route.page !== "session" || route.id === focusedId) return;
  usePanes.setState({ focusedId: route.id, previousId: focusedId });
  if (route.id !== other?.id) return;
  setOther(focusedId ? { id: focusedId, side: other.side === "left" ? "right" : "left", panel } : undefined);
  useNavigation.setState({ panel: other.panel, finding: undefined });
}

export function followPanes() {
  wide.addEventListener("change", () => usePanes.setState({ room: wide.matches }));
  onRoute(useNavigation.getState());
  useNavigation.subscribe(onRoute);
}
