import type { Node } from "../protocol.gen";

/** Each entry's children, oldest first. Those of "" are the roots. */
export type Children = Map<string, Node[]>;

export function childrenOf(nodes: Iterable<Node>): Children {
  const children: Children = new Map();
  for (const node of nodes) {
    const parentId = node.parentId ?? "";
    const known = children.get(parentId);
    if (known) known.push(node);
    else children.set(parentId, [node]);
  }
  return children;
}

export interface Line {
  /** The node's id, or for a run that of its first with a prefix. */
  key: string;
  node: Node;
  /** How many branchings lie between it and the active branch. */
  depth: number;
  /** Whether a side branch starts with it. */
  starts: boolean;
  /** Set on a line that stands for several tool calls and thoughts. */
  run?: Node[];
}

/**
 * Lists a tree from the top. The active branch runs straight down, and every other is set in where it
 * leaves. A run is followed by its nodes if its key is among `unfolded`. Nothing recurses: a branch can be very long.
 */
export function layOut(children: Children, leafId: string | undefined, unfolded: Set<string>): Line[] {
  const lines: Line[] = [];
  const waiting: Line[] = [];
  const below = (id: string) => children.get(id) ?? [];
  const folds = ({ kind, label, entryId }: Node) =>
    (kind === "tool" || kind === "reasoning") && !label && entryId !== leafId;

  function descend(id: string, depth: number) {
    const nodes = below(id);
    const straight = depth === 0 ? nodes.find(({ active }) => active) : nodes.at(-1);
    if (straight) waiting.push({ key: straight.entryId, node: straight, depth, starts: false });
    for (const node of nodes.toReversed())
      if (node !== straight) waiting.push({ key: node.entryId, node, depth: depth + 1, starts: true });
  }

  descend("", 0);
  for (let line = waiting.pop(); line; line = waiting.pop()) {
    const run = [line.node];
    let last = line.node;
    while (folds(last)) {
      const [next, rival] = below(last.entryId);
      if (!next || rival || !folds(next)) break;
      run.push(next);
      last = next;
    }
    const key = `run-${line.key}`;
    // What went along with a prompt would double the prompt's line.
    const incidental = last.kind === "context" && !last.label && last.entryId !== leafId && !line.starts;
    if (!incidental) lines.push(run.length > 1 ? { ...line, key, run } : line);
    if (run.length > 1 && unfolded.has(key))
      for (const node of run) lines.push({ key: node.entryId, node, depth: line.depth, starts: false });
    descend(last.entryId, line.depth);
  }
  return lines;
}
