import type { Cut } from "./chunks";

/** About a screenful. */
const partSize = 2000;
/** A reply up to this long is drawn in one go. */
const longestAtOnce = 3000;

/** The chunks that start within one stretch of a reply. Its id and its place do not change as the reply grows. */
export interface Part {
  id: number;
  cuts: Cut[];
  length: number;
}

export function partsOf(cuts: Cut[]) {
  const parts: Part[] = [];
  for (const cut of cuts) {
    const id = Math.floor(cut.start / partSize);
    const last = parts.at(-1);
    if (last?.id === id) {
      last.cuts.push(cut);
      last.length += cut.text.length;
    } else {
      parts.push({ id, cuts: [cut], length: cut.text.length });
    }
  }
  return parts;
}

/** The ids of the parts that the first draw of a reply leaves for later. */
export function leftForLater(parts: Part[]) {
  const length = parts.reduce((sum, part) => sum + part.length, 0);
  return new Set(length > longestAtOnce ? parts.map(({ id }) => id) : []);
}
