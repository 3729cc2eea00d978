import { useEffect, useEffectEvent, useState } from "react";
import { chunks } from "./chunks";
import { parseAhead } from "./parseAhead";

/** About what can be laid out and painted within a frame. */
const step = 2000;
/** A dump this long would take too many steps. */
const mostBehind = 250_000;

/**
 * The chunks of a text that grows, a little behind it. A burst is drawn over several tasks: otherwise one slow
 * draw leaves more for the next, and a page that has fallen behind stops answering.
 */
export function useGrowing(text: string) {
  const [drawn, setDrawn] = useState(() => ({ text, cuts: chunks(text) }));

  const advance = useEffectEvent(async (from: typeof drawn, signal: AbortSignal) => {
    // A hidden page's timers are slowed, so it takes no steps.
    const atOnce = document.hidden || text.length - from.text.length > mostBehind;
    const next = atOnce ? text : text.slice(0, from.text.length + step);
    const cuts = chunks(next, from.cuts);
    const changed = cuts.filter((cut, at) => cut !== from.cuts[at]);
    if (!document.hidden) await parseAhead(changed, signal);
    if (!signal.aborted) setDrawn({ text: next, cuts });
  });

  const behind = text !== drawn.text;
  useEffect(() => {
    if (!behind) return;
    const stop = new AbortController();
    void advance(drawn, stop.signal);
    return () => stop.abort();
  }, [behind, drawn]);

  return drawn.cuts;
}
