import { ChevronRight, GitFork } from "lucide-react";
import { type KeyboardEvent, useEffect, useEffectEvent, useId, useMemo, useRef, useState } from "react";
import { VList, type VListHandle } from "virtua";
import { duringTurn } from "../history/Banners";
import { useCan, useHub, useOnline, useReachable } from "../hub/context";
import type { Node, Session } from "../protocol.gen";
import { Panel } from "../session/Panel";
import { show, togglePanel } from "../shell/navigation";
import type { Feed } from "../transcript/feed";
import { Button } from "../ui/Button";
import { plural } from "../ui/format";
import { Empty, Problem } from "../ui/Problem";
import { Busy } from "../ui/Status";
import { complain } from "../ui/toasts";
import { kinds } from "./kinds";
import { type Children, type Line, layOut } from "./layout";
import type { Tree } from "./useTree";

const deepest = 5;

interface Props {
  feed: Feed;
  session: Session;
  running: boolean;
}

export function TreePanel({ tree: { children, error, reload }, ...props }: Props & { tree: Tree }) {
  return (
    <Panel title="Tree" size="wide">
      {error && (
        <div className="p-3">
          <Problem message={error} retry={reload} />
        </div>
      )}
      {children?.size ? (
        <Lines {...props} tree={children} />
      ) : children ? (
        <Empty icon={GitFork} title="Nothing here yet">
          <p>Every message shows here, and so does each branch that an edit or a retry makes.</p>
        </Empty>
      ) : (
        !error && (
          <div className="m-auto">
            <Busy>Reading the tree…</Busy>
          </div>
        )
      )}
    </Panel>
  );
}

function Lines({ tree, ...props }: Props & { tree: Children }) {
  const { feed, session } = props;
  const { leafId } = session;
  const id = useId();
  const list = useRef<VListHandle>(null);
  const [unfolded, setUnfolded] = useState(new Set<string>());
  const [onlyLabelled, setOnlyLabelled] = useState(false);
  const all = useMemo(() => layOut(tree, leafId, unfolded), [tree, leafId, unfolded]);
  const lines = useMemo(() => (onlyLabelled ? all.filter(({ node }) => node.label) : all), [all, onlyLabelled]);
  const branches = useMemo(() => [...tree.values()].reduce((count, { length }) => count + length - 1, 1), [tree]);
  const [chosen, setChosen] = useState<string>();
  const at = lines.findIndex(({ key }) => key === (chosen ?? leafId));
  const current = lines[at];
  const lastActive = lines.findLastIndex(({ node }) => node.active);

  // Until the reader chooses a line, the list keeps up with the conversation.
  const follow = useEffectEvent(
    (index: number) => !chosen && index >= 0 && list.current?.scrollToIndex(index, { align: "nearest" }),
  );
  useEffect(() => void follow(at), [at]);

  function open({ key, run }: Line) {
    setChosen(key);
    if (!run) return void feed.reveal({ entryId: key }).catch(complain);
    const next = new Set(unfolded);
    if (!next.delete(key)) next.add(key);
    setUnfolded(next);
  }

  function onKeyDown(event: KeyboardEvent) {
    const steps: Record<string, number> = {
      ArrowUp: -1,
      ArrowDown: 1,
      PageUp: -15,
      PageDown: 15,
      Home: -lines.length,
      End: lines.length,
    };
    const step = steps[event.key];
    if (step) {
      const to = Math.max(0, Math.min(lines.length - 1, at + step));
      setChosen(lines[to]?.key);
      list.current?.scrollToIndex(to, { align: "nearest" });
    } else if (current && (event.key === "Enter" || event.key === " ")) open(current);
    else return;
    event.preventDefault();
  }

  return (
    <>
      <div className="flex shrink-0 justify-between px-4 pt-3 pb-2 text-xs text-dim">
        {branches === 1 ? "1 branch" : `${branches.toLocaleString("en")} branches`}
        <label className="flex cursor-pointer items-center gap-1.5">
          <input type="checkbox" checked={onlyLabelled} onChange={({ target }) => setOnlyLabelled(target.checked)} />
          Only labelled
        </label>
      </div>
      {lines.length === 0 ? (
        <p className="flex-1 px-4 py-2 text-dim">No entry has a label yet.</p>
      ) : (
        <VList
          ref={list}
          role="listbox"
          aria-label="Entries"
          aria-activedescendant={current && id + current.key}
          tabIndex={0}
          className="min-h-0 flex-1 -outline-offset-2"
          data={lines}
          keepMounted={current && [at]}
          onKeyDown={onKeyDown}
        >
          {(line, index) => (
            // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useFocusableInteractive: the list has the focus and the keys
            <div
              key={line.key}
              id={id + line.key}
              role="option"
              aria-selected={line === current}
              aria-posinset={index + 1}
              aria-setsize={lines.length}
              className="mx-2 flex h-[30px] cursor-pointer items-center gap-2 rounded-md pr-2 hover:bg-sel/60 aria-selected:bg-sel max-md:h-10"
              onClick={() => open(line)}
            >
              <Content
                line={line}
                besideActive={index <= lastActive}
                isLeaf={line.key === leafId}
                unfolded={unfolded.has(line.key)}
              />
            </div>
          )}
        </VList>
      )}
      <Footer {...props} node={current?.run ? undefined : current?.node} />
    </>
  );
}

function Content({
  line: { node, depth, starts, run },
  besideActive,
  isLeaf,
  unfolded,
}: {
  line: Line;
  besideActive: boolean;
  isLeaf: boolean;
  unfolded: boolean;
}) {
  const { icon: Icon, name } = kinds[node.kind] ?? kinds.notice;
  const calls = run?.filter(({ kind }) => kind === "tool").length;
  const isMessage = !run && (node.kind === "user" || node.kind === "assistant");
  return (
    <>
      <span aria-hidden className="relative ml-3 flex h-full shrink-0">
        {Array.from({ length: Math.min(depth, deepest) + 1 }, (_, level) => (
          <span
            key={level}
            className={`border-l-2 ${level === 0 && besideActive ? "border-accent" : ""} ${level < Math.min(depth, deepest) ? "w-4" : ""} ${level === Math.min(depth, deepest) && starts ? "border-transparent" : ""}`}
          />
        ))}
        {starts && (
          <span className="absolute top-1/2 right-0 -mt-px h-[calc(50%+1px)] w-4 rounded-tr-md border-t-2 border-r-2" />
        )}
      </span>
      {run ? (
        <ChevronRight className={`text-dim ${unfolded ? "rotate-90" : ""}`} />
      ) : (
        <Icon
          role="img"
          aria-label={name}
          className={node.active && node.kind === "user" ? "text-accent" : "text-dim"}
        />
      )}
      <span
        className={`flex-1 truncate ${node.active && isMessage ? "" : "text-dim"} ${node.kind === "user" ? "font-medium" : ""} ${!run && node.kind === "tool" ? "font-mono text-xs" : ""}`}
      >
        {!run
          ? (node.kind !== "context" && node.text) || name
          : calls
            ? plural(calls, "tool call")
            : plural(run.length, "thought")}
      </span>
      <span className="sr-only">
        {run && (unfolded ? ", unfolded" : ", folded")}
        {!node.active && ", on another branch"}
      </span>
      {node.label && (
        <span className="max-w-[40%] truncate rounded-full border bg-raised px-2 text-xs leading-5">{node.label}</span>
      )}
      {isLeaf && <span className="text-xs font-medium text-accent">here</span>}
    </>
  );
}

/** What can be done from the chosen entry. */
function Footer({ feed, session, running, node }: Props & { node?: Node }) {
  const hub = useHub();
  const operator = useCan("operator") && !session.trashedAt;
  const online = useOnline();
  const reachable = useReachable();
  const open = (kind: "goThere" | "handOff" | "label") =>
    node && show({ kind, hub, session, entry: { ...node, id: node.entryId } });
  const isThere = node?.entryId === session.leafId && node?.kind !== "user";
  function read() {
    if (node) feed.reveal({ entryId: node.entryId }).catch(complain);
    togglePanel("tree");
  }
  return (
    <div className={`shrink-0 space-y-2 border-t p-3 ${operator ? "" : "lg:hidden"}`}>
      <div className="flex flex-wrap gap-2">
        <Button small className="lg:hidden" disabled={!node} onClick={read}>
          Read
        </Button>
        {operator && (
          <>
            <Button small disabled={!node || isThere || running || !reachable} onClick={() => open("goThere")}>
              Go there…
            </Button>
            <Button
              small
              disabled={node?.kind !== "user" || !online}
              title="A fork starts at one of your messages"
              onClick={() => open("handOff")}
            >
              Fork…
            </Button>
            <Button small disabled={!node || !reachable} onClick={() => open("label")}>
              Label…
            </Button>
          </>
        )}
      </div>
      {operator && (
        <p className="text-xs text-dim">
          {running ? `${duringTurn}.` : "Going there moves the conversation, and the files only if you ask."}
        </p>
      )}
    </div>
  );
}
