import {
  createContext,
  type KeyboardEvent,
  type MouseEvent,
  useCallback,
  useEffect,
  useRef,
  useState,
  type WheelEvent,
} from "react";
import { atEnd } from "../ui/scrolling";

/** For what is inside such a view, and moves it. */
export const Following = createContext<{ leave(): void; jumpToEnd(): void } | undefined>(undefined);

/** How long a list may take to measure its way to a row. */
const settle = 600;

/**
 * Keeps a scrolling view at its end until the reader leaves it. Only their own input counts as
 * leaving, because a virtualised list also scrolls itself as it measures rows.
 */
export function useFollow() {
  const view = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const [following, setFollowing] = useState(true);
  const live = useRef({
    following: true,
    top: 0,
    inputAt: Number.NEGATIVE_INFINITY,
    dragging: false,
    sentAt: -settle,
  }).current;

  function set(value: boolean) {
    live.following = value;
    setFollowing(value);
  }

  const keepAtEnd = useCallback(() => {
    if (live.following && view.current) view.current.scrollTop = view.current.scrollHeight;
  }, [live]);

  useEffect(() => {
    const observer = new ResizeObserver(keepAtEnd);
    for (const { current } of [view, content]) if (current) observer.observe(current);
    const release = () => {
      live.dragging = false;
    };
    addEventListener("mouseup", release);
    return () => {
      observer.disconnect();
      removeEventListener("mouseup", release);
    };
  }, [live, keepAtEnd]);

  const noteInput = () => {
    live.inputAt = performance.now();
  };

  const handlers = {
    onScroll() {
      if (!view.current) return;
      const top = view.current.scrollTop;
      const byReader = live.dragging || performance.now() - live.inputAt < 1000;
      if (atEnd(view.current)) {
        if ((top >= live.top || top === 0) && performance.now() - live.sentAt > settle) set(true);
      } else if (top < live.top && byReader) set(false);
      live.top = top;
    },
    onWheel({ deltaY }: WheelEvent) {
      // The browser may have scrolled, even to the very top, before it tells of the wheel.
      if (deltaY < 0 && view.current && view.current.scrollHeight > view.current.clientHeight) set(false);
    },
    onTouchMove: noteInput,
    onKeyDown({ key, shiftKey }: KeyboardEvent) {
      if (shiftKey || ["ArrowUp", "PageUp", "Home"].includes(key)) noteInput();
    },
    // Only the scrollbar makes the view itself the target.
    onMouseDown({ target }: MouseEvent) {
      live.dragging = target === view.current;
      if (live.dragging) noteInput();
    },
    // What the reader opens stays where they clicked, rather than being pushed up.
    onClickCapture({ target }: MouseEvent) {
      if (!live.following || !(target as Element).closest("[data-fold]")) return;
      live.following = false;
      setTimeout(() => view.current && set(atEnd(view.current)), 150);
    },
  };

  function jumpToEnd() {
    set(true);
    live.inputAt = Number.NEGATIVE_INFINITY;
    if (view.current) view.current.scrollTop = view.current.scrollHeight;
  }

  /** Lets go of the end, for a jump to somewhere else. */
  function leave() {
    live.following = false;
    const sentAt = performance.now();
    live.sentAt = sentAt;
    setTimeout(() => live.sentAt === sentAt && view.current && set(live.following || atEnd(view.current)), settle);
  }

  return { view, content, following, handlers, keepAtEnd, jumpToEnd, leave };
}
