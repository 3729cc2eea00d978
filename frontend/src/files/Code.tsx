import { useState } from "react";
import type { Range } from "../changes/words";
import { Visible } from "../ui/Visible";
import type { Colored } from "./colors";

/** A longer line, as in a minified file, is costly to lay out. */
const longestShown = 3000;

interface Props {
  text: string;
  colors?: Colored[];
  /** The words to point out, and the class that does it. */
  marks?: Range[];
  markClass?: string;
}

/** One line of code, in which nothing can hide. */
export function Code({ text, colors = [], marks = [], markClass }: Props) {
  const [whole, setWhole] = useState(false);
  const end = whole ? text.length : Math.min(text.length, longestShown);
  const starts = [...new Set([0, ...colors.map(({ from }) => from), ...marks.flat()])]
    .filter((at) => at < end)
    .sort((a, b) => a - b);
  return (
    <span className="code verbatim min-w-0">
      {starts.map((from, at) => {
        const marked = marks.some(([first, last]) => first <= from && from < last);
        // A marked word keeps the plain colour, which is the one that reads on the stronger background.
        const color = marked ? undefined : colors.findLast((stretch) => stretch.from <= from)?.color;
        return (
          <span
            key={from}
            style={{ color }}
            className={marked ? markClass : undefined}
            data-changed={marked || undefined}
          >
            <Visible>{text.slice(from, starts[at + 1] ?? end)}</Visible>
          </span>
        );
      })}
      {end < text.length && (
        <button type="button" className="ml-1 font-sans text-accent underline" onClick={() => setWhole(true)}>
          Show {(text.length - end).toLocaleString("en")} more characters
        </button>
      )}
    </span>
  );
}
