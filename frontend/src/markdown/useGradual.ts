import { useEffect, useEffectEvent, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { ScrollHold, topOf, viewOf } from "../ui/scrolling";
import { nextTask } from "./nextTask";
import { parseAhead } from "./parseAhead";
import { leftForLater, type Part } from "./parts";

const partsInStep = 2;

/** How far an element is above or below what is on screen, or 0. */
function distance(element: Element, screen: DOMRect) {
  const { top, bottom } = element.getBoundingClientRect();
  return Math.max(0, top - screen.bottom, screen.top - bottom);
}

/** The ids of the parts that wait, nearest to the screen first. */
function byDistance(reply: Element) {
  const screen = viewOf(reply).getBoundingClientRect();
  return [...reply.querySelectorAll<HTMLElement>(":scope > [data-waiting]")]
    .map((part) => ({ id: Number(part.dataset.waiting), away: distance(part, screen) }))
    .sort((one, other) => one.away - other.away)
    .map(({ id }) => id);
}

/** The part that is being read, if the reply starts above the screen. */
function anchorIn(reply: Element) {
  const screen = viewOf(reply).getBoundingClientRect();
  if (topOf(reply) >= screen.top) return undefined;
  const visible = [...reply.children].filter((part) => distance(part, screen) === 0);
  return visible.find((part) => !part.hasAttribute("data-waiting")) ?? visible[0];
}

/**
 * Draws a long reply over many tasks, nearest to the screen first, and keeps what is being read in place.
 * The children of `box` are the parts. One that is `waiting` must have its id in `data-waiting`.
 */
export function useGradual(parts: Part[]) {
  const box = useRef<HTMLDivElement>(null);
  const [waiting, setWaiting] = useState(() => leftForLater(parts));
  const [scroll] = useState(() => new ScrollHold());

  const drawNearest = useEffectEvent(async (reply: Element, signal: AbortSignal) => {
    await nextTask();
    if (signal.aborted) return;
    const ids = byDistance(reply);
    const next = ids.slice(0, partsInStep);
    const cuts = parts.filter(({ id }) => next.includes(id)).flatMap((part) => part.cuts);
    await parseAhead(cuts, signal);
    if (signal.aborted) return;

    const anchor = anchorIn(reply);
    if (anchor) scroll.hold(reply, anchor);
    // The anchor is held only through the next frame, so the parts must be in it.
    flushSync(() => setWaiting(new Set(ids.slice(partsInStep))));
  });

  useEffect(() => {
    if (!box.current || waiting.size === 0) return;
    const stop = new AbortController();
    void drawNearest(box.current, stop.signal);
    return () => stop.abort();
  }, [waiting]);

  return { box, waiting };
}
