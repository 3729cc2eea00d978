import type { Cut } from "./chunks";
import { parse } from "./Markdown";
import { nextTask } from "./nextTask";

const sliceMs = 6;

/** Parses chunks in short tasks of their own, so that drawing them is cheap. It stops early once `signal` is aborted. */
export async function parseAhead(cuts: Cut[], signal: AbortSignal) {
  let sliceEnd = 0;
  for (const cut of cuts) {
    if (performance.now() > sliceEnd) {
      await nextTask();
      sliceEnd = performance.now() + sliceMs;
    }
    if (signal.aborted) return;
    try {
      parse(cut);
    } catch {
      // The draw fails in the same way, and there the page can say so.
    }
  }
  await nextTask();
}
