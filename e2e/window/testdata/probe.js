// What the benchmark runs inside the page. It is an expression, so that either browser can evaluate it.
window.probe = {
  /** Goes to a page, and sets `took` once a frame that shows the text has been drawn. */
  open(hash, selector, text) {
    this.took = undefined;
    this.start = performance.now();
    location.hash = hash;
    const shown = (element) => {
      const { top, bottom } = element.getBoundingClientRect();
      return element.textContent.includes(text) && bottom > 0 && top < innerHeight && getComputedStyle(element).visibility == "visible";
    };
    const look = () => {
      if (![...document.querySelectorAll(selector)].some(shown)) return requestAnimationFrame(look);
      setTimeout(() => (this.took = performance.now() - this.start));
    };
    look();
    return true;
  },

  /** Notes each gap between the turns of a timer, which no task of the page can be longer than. */
  watch() {
    const gaps = (this.gaps = []);
    let last = performance.now();
    const turn = () => {
      const now = performance.now();
      gaps.push(now - last);
      last = now;
      this.timer = setTimeout(turn);
    };
    turn();
    return true;
  },

  stop() {
    clearTimeout(this.timer);
    return this.gaps;
  },
};
