import { type RefObject, useEffect, useState } from "react";

/**
 * Returns a value as it was when the pointer came over an element, until it leaves, a key is pressed or `moves` changes.
 * The events are the browser's own, since React counts a menu as a part of what opened it.
 */
export function useStill<T>(value: T, over: RefObject<HTMLElement | null>, moves: number) {
  const [pointed, setPointed] = useState(false);
  const [kept, keep] = useState<{ value: T; moves: number }>();
  useEffect(() => {
    const stop = new AbortController();
    const leave = () => setPointed(false);
    function onKey({ key, repeat }: KeyboardEvent) {
      // A click may follow these.
      if (!repeat && !["Shift", "Control", "Meta"].includes(key)) leave();
    }
    over.current?.addEventListener("pointermove", () => setPointed(true), stop);
    over.current?.addEventListener("pointerleave", leave, stop);
    addEventListener("keydown", onKey, { capture: true, signal: stop.signal });
    return () => stop.abort();
  }, [over]);

  if (pointed && kept?.moves !== moves) keep({ value, moves });
  if (!pointed && kept) keep(undefined);
  return pointed && kept ? kept.value : value;
}
