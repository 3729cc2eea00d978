import { useEffect, useState } from "react";
import { highlight } from "../markdown/highlight";

/** A stretch of one line in one colour, from an index on. */
export interface Colored {
  from: number;
  color?: string;
}

const longestHighlighted = 200_000;

export const linesOf = (text: string) => text.replace(/\r?\n$/, "").split(/\r?\n/);

/** The highlighter's name for a file's language: its extension, or the whole of a name such as Makefile. */
const languageOf = (path: string) => path.replace(/^.*[/.]/, "").toLowerCase();

async function colorsOf(text: string, path: string) {
  const lines = linesOf(text);
  const colors: Colored[][] = lines.map(() => []);
  let [line, start] = [0, 0];
  for (const { offset, color } of (await highlight(lines.join("\n"), languageOf(path))) ?? []) {
    while (offset > start + (lines[line]?.length ?? offset)) start += (lines[line++]?.length ?? 0) + 1;
    colors[line]?.push({ from: offset - start, color });
  }
  return colors;
}

/** The colours of each line of a file, once they have been worked out. */
export function useColors(text: string | undefined, path: string) {
  const [done, setDone] = useState<{ text: string; colors: Colored[][] }>();
  useEffect(() => {
    if (text === undefined || text.length > longestHighlighted) return;
    let wanted = true;
    colorsOf(text, path).then((colors) => wanted && setDone({ text, colors }));
    return () => {
      wanted = false;
    };
  }, [text, path]);
  return done && done.text === text ? done.colors : undefined;
}
