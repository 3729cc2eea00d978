/** A part of a line, from one index up to another. */
export type Range = [from: number, to: number];

const token = /[\p{L}\p{N}_]+|\s+|./gu;
const mostTokens = 300;

/** For each token of two lists, whether it is in their longest common subsequence. */
function common(older: string[], newer: string[]) {
  const width = newer.length + 1;
  const lengths = new Uint16Array((older.length + 1) * width);
  const length = (i: number, j: number) => lengths[i * width + j] ?? 0;
  for (let i = older.length - 1; i >= 0; i--) {
    for (let j = newer.length - 1; j >= 0; j--) {
      lengths[i * width + j] =
        older[i] === newer[j] ? length(i + 1, j + 1) + 1 : Math.max(length(i + 1, j), length(i, j + 1));
    }
  }
  const inOlder = new Set<number>();
  const inNewer = new Set<number>();
  for (let i = 0, j = 0; i < older.length && j < newer.length; ) {
    if (older[i] === newer[j]) {
      inOlder.add(i++);
      inNewer.add(j++);
    } else if (length(i + 1, j) >= length(i, j + 1)) i++;
    else j++;
  }
  return [inOlder, inNewer] as const;
}

function rangesOutside(tokens: string[], kept: Set<number>) {
  const ranges: Range[] = [];
  let at = 0;
  for (const [index, text] of tokens.entries()) {
    const last = ranges.at(-1);
    // A space between two changed words belongs to the change.
    const bridges = last?.[1] === at && !text.trim() && index + 1 < tokens.length && !kept.has(index + 1);
    if (last?.[1] === at && (bridges || !kept.has(index))) last[1] += text.length;
    else if (!kept.has(index)) ranges.push([at, at + text.length]);
    at += text.length;
  }
  return ranges;
}

/** The words in which a line and its replacement differ. Lines that have little in common have none to point out. */
export function changedWords(older: string, newer: string): [older: Range[], newer: Range[]] {
  const before = older.match(token) ?? [];
  const after = newer.match(token) ?? [];
  if (Math.max(before.length, after.length) > mostTokens) return [[], []];
  const [inBefore, inAfter] = common(before, after);
  const shared = before.filter((_, at) => inBefore.has(at)).join("");
  const size = (text: string) => text.replace(/\s/g, "").length;
  if (size(shared) * 3 < Math.min(size(older), size(newer))) return [[], []];
  return [rangesOutside(before, inBefore), rangesOutside(after, inAfter)];
}
