import { useEffect, useRef, useState } from "react";
import { typing } from "../ui/keys";

const settleTime = 500;
const lookEvery = 100;

/**
 * Keeps a click or key that was meant for something else from deciding a request. The element is
 * settled once it has shown `subject` in the same place for a moment; until then `guard` drops input.
 * Typing puts that moment off, since its field may have gone with the request that was here before.
 */
export function useSettled(subject: string) {
  const ref = useRef<HTMLDivElement>(null);
  const seen = useRef({ subject, left: Number.NaN, top: Number.NaN, since: 0 });
  const [settledOn, setSettledOn] = useState<string>();

  function look() {
    // A hidden element has no box, and so never settles.
    const { left = Number.NaN, top = Number.NaN } = ref.current?.getClientRects()[0] ?? {};
    const last = seen.current;
    const still = last.subject === subject && Math.abs(left - last.left) < 4 && Math.abs(top - last.top) < 4;
    if (!still) seen.current = { subject, left, top, since: performance.now() };
    const settled = performance.now() - seen.current.since >= settleTime;
    setSettledOn(settled ? subject : undefined);
    return settled;
  }

  // Nothing reports that an element has moved on screen, so it is watched.
  const latestLook = useRef(look);
  latestLook.current = look;
  useEffect(() => {
    const timer = setInterval(() => latestLook.current(), lookEvery);
    function onKey({ key, target }: KeyboardEvent) {
      const typed = key.length === 1 && !(target instanceof Element && target.closest(typing));
      if (typed && performance.now() - seen.current.since < settleTime) seen.current.since = performance.now();
    }
    addEventListener("keydown", onKey, true);
    return () => {
      clearInterval(timer);
      removeEventListener("keydown", onKey, true);
    };
  }, []);

  return { ref, settled: settledOn === subject, guard: (action: () => void) => () => look() && action() };
}
