import { useEffect, useState } from "react";
import { Markdown } from "./Markdown";

/** About what can be parsed and laid out within a frame. */
const step = 1000;
/** A dump this long would take too many steps. */
const mostBehind = 250_000;

/**
 * Markdown that grows. A burst is drawn over several tasks: otherwise one slow draw leaves more for the
 * next, and a page that has fallen behind stops answering.
 */
export function Reply({ text }: { text: string }) {
  const [drawn, setDrawn] = useState(text.length);
  const behind = text.length - drawn;
  const end = behind > mostBehind || document.hidden ? text.length : Math.min(text.length, drawn + step);
  useEffect(() => {
    if (end === drawn) return;
    const timer = setTimeout(() => setDrawn(end));
    return () => clearTimeout(timer);
  }, [end, drawn]);
  return <Markdown>{text.slice(0, end)}</Markdown>;
}
