import { type ReactNode, useEffect, useRef } from "react";
import type { Spot } from "../transcript/feed";
import { anyOf } from "../ui/text";

const mostMarks = 500;

/** Where some words are in an element's text, even across its children. */
function rangesOf(root: Element, words: string[]) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const pieces: { node: Node; from: number }[] = [];
  let text = "";
  while (walker.nextNode()) {
    pieces.push({ node: walker.currentNode, from: text.length });
    text += walker.currentNode.textContent;
  }
  return [...text.matchAll(anyOf(words, "g"))].slice(0, mostMarks).map(({ index, 0: match }) => {
    const range = new Range();
    const start = pieces.findLast(({ from }) => from <= index);
    const end = pieces.findLast(({ from }) => from < index + match.length);
    if (start) range.setStart(start.node, index - start.from);
    if (end) range.setEnd(end.node, index + match.length - end.from);
    return range;
  });
}

/** The spots that have been scrolled to, which is done once although a row is drawn again and again. */
const shown = new WeakSet<Spot>();

/** Brings a match into view, if it is not. */
function reveal(view: Element, match: Range) {
  const first = match.getBoundingClientRect();
  const { top, bottom, height } = view.getBoundingClientRect();
  if (first.top < top || first.bottom > bottom) view.scrollTop += first.top - top - height / 3;
}

/** Sets the entry of a spot apart, and marks the words that were found in it without touching what React has drawn. */
export function Spotlight({ spot, children }: { spot?: Spot; children: ReactNode }) {
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const root = box.current;
    if (!root || !spot?.matches) return;
    const { matches } = spot;
    let ranges: Range[] = [];
    let timer: number | undefined;
    const revealFirst = () => {
      const view = root.closest("section");
      if (shown.has(spot) || !view || !ranges[0]) return;
      shown.add(spot);
      reveal(view, ranges[0]);
    };
    const mark = () => {
      // A long reply is not all there at first.
      if (root.querySelector("[aria-busy=true]")) return;
      ranges = rangesOf(root, matches);
      CSS.highlights?.set("found", new Highlight(...ranges));
      // The list must first come to rest at the entry's start.
      timer ??= setTimeout(revealFirst, 300);
    };
    mark();
    const observer = new MutationObserver(mark);
    observer.observe(root, { childList: true, characterData: true, subtree: true });
    return () => {
      clearTimeout(timer);
      observer.disconnect();
      CSS.highlights?.delete("found");
    };
  }, [spot]);
  return (
    <div
      ref={box}
      aria-current={spot && "true"}
      className={spot && "-mx-2.5 rounded-lg bg-accent/5 px-2.5 inset-ring inset-ring-accent/50"}
    >
      {children}
    </div>
  );
}
