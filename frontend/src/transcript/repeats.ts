import type { Entry } from "../protocol.gen";
import type { Placed } from "./subagents";

/** A row that may stand for several equal entries. */
export interface Folded extends Placed {
  /** Set on the head of a run. `entries` also has the reasoning between its repeats. */
  run?: { count: number; entries: Entry[]; unfolded: boolean };
}

/** Two equal calls are no clutter yet, but an error is read once. */
const fewestCalls = 3;
const fewestErrors = 2;

/** What two entries must share to be one row. The output is no part of it: a command that polls prints the time. */
function describe({ kind, error, text, tool, decision, attachments, completedAt }: Entry) {
  if (kind === "notice" && error) return text;
  const saysMore = attachments?.length || decision?.resolution.feedback || decision?.resolution.answers;
  if (!tool || tool.subagent || !completedAt || saysMore) return "";
  const { name, title, status, input, command, cwd, paths, diff, truncated } = tool;
  const asked = [name, title, input, command, cwd, paths, diff, text, { ...truncated, output: undefined }];
  return JSON.stringify([asked, status, decision?.status, decision?.resolution.by]);
}

/** The rows are made again for every few streamed words, and an entry that has not changed keeps its identity. */
const descriptions = new WeakMap<Entry, string>();

function likenessOf(entry: Entry) {
  const likeness = descriptions.get(entry) ?? describe(entry);
  descriptions.set(entry, likeness);
  return likeness;
}

interface Options {
  /** Whether an entry has something of its own to show, such as a label or other branches. */
  standsAlone(entry: Entry): boolean;
  isUnfolded(entry: Entry): boolean;
}

/** How many rows repeat the one at `start`, and where the last of them is. */
function runAt(rows: Placed[], start: number, { standsAlone }: Options) {
  const first = rows[start];
  const likeness = first && likenessOf(first.entry);
  const run = { count: 0, last: start };
  for (let at = start; likeness && at < rows.length; at++) {
    const row = rows[at];
    if (!row || row.depth !== first.depth || standsAlone(row.entry)) break;
    if (row.entry.kind === "reasoning") continue;
    if (likenessOf(row.entry) !== likeness) break;
    run.count++;
    run.last = at;
  }
  return run;
}

/** Makes one row of each run of equal calls or errors. Under one that is unfolded, its entries follow. */
export function foldRepeats(rows: Placed[], options: Options): Folded[] {
  const folded: Folded[] = [];
  let next = 0;
  for (const [at, row] of rows.entries()) {
    if (at < next) continue;
    const { count, last } = runAt(rows, at, options);
    if (count < (row.entry.tool ? fewestCalls : fewestErrors)) {
      folded.push(row);
      continue;
    }
    next = last + 1;
    const entries = rows.slice(at, next).map(({ entry }) => entry);
    const unfolded = entries.some(options.isUnfolded);
    folded.push({ ...row, run: { count, entries, unfolded } });
    if (!unfolded) continue;
    for (const entry of entries) folded.push({ entry, depth: row.depth + 1, calls: 0 });
  }
  return folded;
}
