// The keys that work wherever the focus is, in a field too. A terminal keeps those that it has a use for.

import { useOverview } from "../hub/hubs";
import { isBusy, mayChange, stop } from "../sidebar/actions";
import { focusFilter, stepSession, stepToNeed } from "../sidebar/stepping";
import { modifier } from "../ui/keys";
import { toast } from "../ui/toasts";
import { showPalette, useNavigation } from "./navigation";
import { closeOther, hasRoomForTwo, split } from "./panes";

function stopOpenSession() {
  const { route } = useNavigation.getState();
  const listed = route.page === "session" && useOverview.getState().sessions.get(route.id);
  if (listed && isBusy(listed) && mayChange(listed)) void stop([listed]);
}

export function splitOrExplain() {
  if (split()) return;
  toast(hasRoomForTwo() ? "Open two sessions, one after the other, first." : "Two sessions need a wider window.");
}

function actionOf({ key, code, ctrlKey, metaKey, altKey, shiftKey, repeat }: KeyboardEvent) {
  if (altKey && !ctrlKey && !metaKey && !shiftKey && (key === "ArrowDown" || key === "ArrowUp"))
    return () => stepSession(key === "ArrowDown" ? 1 : -1);
  if (altKey || repeat || !(modifier === "⌘" ? metaKey : ctrlKey)) return undefined;
  if (key === ".") return stopOpenSession;
  if (key.toLowerCase() === "g" && !shiftKey) return stepToNeed;
  if (key.toLowerCase() === "e" && !shiftKey) return focusFilter;
  // Some layouts have no key of its own for a backslash.
  if (key === "\\" || key === "|" || code === "Backslash") return shiftKey ? closeOther : splitOrExplain;
}

export function onChord(event: KeyboardEvent) {
  if (event.key.toLowerCase() === "k" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    return showPalette(!useNavigation.getState().palette);
  }
  const action = actionOf(event);
  const isTaken = event.defaultPrevented || event.target instanceof HTMLSelectElement;
  if (!action || isTaken || document.querySelector("[role=dialog], [role=menu]")) return;
  event.preventDefault();
  action();
}
