// A link's definition reaches only its own chunk, so a short reply is left whole.
const smallestFirst = 1500;
const smallestLater = 300;
const fence = /^\s*(`{3,}|~{3,})(.*)/;
const continuesBlock = /^(\s|$|[-*+]\s|\d+[.)]\s)/;

export interface Cut {
  start: number;
  text: string;
}

function reuse(cut: Cut, earlier?: Cut) {
  return earlier?.start === cut.start && earlier.text === cut.text ? earlier : cut;
}

/**
 * Cuts long Markdown between top-level blocks, so that a growing reply parses only its end again.
 * Appending text never moves a cut that lies before its last line, so those of an `earlier` text are kept.
 * A cut that has not changed is the same object as before.
 */
export function chunks(text: string, earlier: Cut[] = []): Cut[] {
  const grown = earlier.every((cut) => text.startsWith(cut.text, cut.start));
  const result = grown ? earlier.slice(0, -2) : [];
  let start = earlier[result.length]?.start ?? 0;
  let at = start;
  let afterBlank = false;
  let opening: string | undefined;
  for (const line of text.slice(start).split("\n")) {
    if (!opening && afterBlank && at - start >= (start ? smallestLater : smallestFirst) && !continuesBlock.test(line)) {
      result.push({ start, text: text.slice(start, at) });
      start = at;
    }
    const [, marks, rest = ""] = fence.exec(line) ?? [];
    if (!opening) opening = rest.includes("`") ? undefined : marks;
    else if (marks?.startsWith(opening) && !rest.trim()) opening = undefined;
    afterBlank = !line.trim();
    at += line.length + 1;
  }
  result.push({ start, text: text.slice(start) });
  return result.map((cut, at) => reuse(cut, earlier[at]));
}
