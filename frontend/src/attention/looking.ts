import { useSyncExternalStore } from "react";

/** Whether the page is on screen and has the focus. */
export const isLooking = () => !document.hidden && document.hasFocus();

function subscribe(changed: () => void) {
  const listening = new AbortController();
  for (const type of ["focus", "blur", "visibilitychange"]) addEventListener(type, changed, listening);
  return () => listening.abort();
}

export const useLooking = () => useSyncExternalStore(subscribe, isLooking);
