export const atEnd = (view: Element) => view.scrollHeight - view.scrollTop - view.clientHeight < 8;

/** The nearest element around this one that scrolls. */
export function viewOf(element: Element): Element {
  const parent = element.parentElement;
  if (!parent) return element;
  return getComputedStyle(parent).overflowY === "auto" ? parent : viewOf(parent);
}

export const topOf = (element: Element) => element.getBoundingClientRect().top;

/** Stands in for `overflow-anchor`, which WebKit lacks and a virtualised list turns off. */
export class ScrollHold {
  #holding = false;
  /** A view scrolls by whole pixels. What is left over is carried, or many holds would add up to a slide. */
  #remainder = 0;

  /** Keeps `anchor` where it is on screen through the next frame, while what is above it in `box` changes height. */
  hold(box: Element, anchor: Element) {
    if (this.#holding) return;
    this.#holding = true;
    const offset = topOf(anchor) - topOf(box);
    requestAnimationFrame(() => {
      this.#holding = false;
      // By now the reader's own scrolling is in, and the list has not yet made up for anything.
      const wanted = topOf(box) + offset;
      // Observers are called in the order of their making, so this one sees what the list did.
      const observer = new ResizeObserver(() => {
        observer.disconnect();
        if (anchor.isConnected) this.#scrollBy(viewOf(box), topOf(anchor) - wanted);
      });
      observer.observe(box);
    });
  }

  #scrollBy(view: Element, drift: number) {
    if (atEnd(view)) return;
    const total = drift + this.#remainder;
    const pixels = Math.round(total);
    this.#remainder = total - pixels;
    if (pixels !== 0) view.scrollTop += pixels;
  }
}
