import type { Hub } from "../hub/hub";
import { useOverview } from "../hub/hubs";
import { allows } from "../hub/roles";
import { isLooking } from "./looking";

/** A window that was left with the focus is not being looked at for ever. */
const idleAfter = 2 * 60_000;
/** A hub takes this page's word for a minute. */
const repeatEvery = 20_000;

/** Tells each hub whether a person is looking, which holds its pushes back, until the returned function is called. */
export function reportPresence() {
  let touchedAt = Date.now();
  /** The link over which each hub was last told that somebody is looking. */
  const told = new Map<Hub, unknown>();

  function report(again: boolean) {
    const looking = isLooking() && Date.now() - touchedAt < idleAfter;
    for (const { hub, state } of useOverview.getState().hubs) {
      if (state.link.state !== "open" || !allows(state.role, "operator")) continue;
      const believes = told.get(hub) === state.link;
      if (looking === believes && !(looking && again)) continue;
      told.set(hub, looking && state.link);
      // If this is lost, the hub's word runs out by itself.
      hub.connection.call("push/looking", { looking }).catch(() => {});
    }
  }
  function touch() {
    touchedAt = Date.now();
    report(false);
  }

  const listening = new AbortController();
  const options = { signal: listening.signal, capture: true, passive: true };
  for (const type of ["focus", "keydown", "pointerdown", "pointermove", "wheel"])
    addEventListener(type, touch, options);
  for (const type of ["blur", "visibilitychange"]) addEventListener(type, () => report(false), listening);
  const timer = setInterval(() => report(true), repeatEvery);
  const stop = useOverview.subscribe(() => report(false));
  report(false);
  return () => {
    listening.abort();
    clearInterval(timer);
    stop();
  };
}
