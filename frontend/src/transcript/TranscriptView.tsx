import { ArrowDown } from "lucide-react";
import {
  type ReactNode,
  type Ref,
  useEffect,
  useEffectEvent,
  useImperativeHandle,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from "react";
import { Virtualizer, type VirtualizerHandle } from "virtua";
import { useStore } from "zustand";
import { useCan, useOnline } from "../hub/context";
import type { Entry, Transcript } from "../protocol.gen";
import { Button } from "../ui/Button";
import { useHasFocus } from "../ui/pane";
import { Busy, StatusMark } from "../ui/Status";
import { complain } from "../ui/toasts";
import { usePainted } from "../ui/usePainted";
import { isBlank } from "./EntryRow";
import type { Feed, Spot } from "./feed";
import { RepeatsRow } from "./RepeatsRow";
import { Row } from "./Row";
import { foldRepeats } from "./repeats";
import { SubagentRow } from "./SubagentRow";
import { nestSubagents, subagentsAround } from "./subagents";
import { Following, useFollow } from "./useFollow";

const topMargin = 28;
const loadWithin = 1600;
const batch = 24;
/** What a row is taken to need until it has been measured. */
const rowHeight = 120;

/** Among what is unfolded, this names the run of repeats that an entry is in. */
const runKey = (entryId: string) => `run of ${entryId}`;

interface Props {
  feed: Feed;
  /** The active branch. The feed has its latest words, and any other branch that is on show. */
  outline: Transcript;
  /** For an entry at which branches part, the first entry of each. */
  siblings: Map<string, string[]>;
  ref: Ref<{ jumpToEnd(): void }>;
  /** What follows the last entry. */
  children: ReactNode;
}

export function TranscriptView({ feed, outline, siblings, ref, children }: Props) {
  const hasFocus = useHasFocus();
  const { spot, other, transcript: active = outline } = useStore(feed.store);
  const { entries, interactions, hasMore, session } = other ?? active;
  const { view, content, following, handlers, keepAtEnd, jumpToEnd, leave } = useFollow();
  const operator = useCan("operator") && !active.session.trashedAt && !active.team;
  const running = active.turns.some(({ status }) => status === "running");
  const online = useOnline();
  useImperativeHandle(ref, () => ({ jumpToEnd }));

  const [unfolded, setUnfolded] = useState<ReadonlySet<string>>(new Set());
  function toggle(entryId: string) {
    const next = new Set(unfolded);
    if (!next.delete(entryId)) next.add(entryId);
    setUnfolded(next);
  }
  function toggleRun(run: { entries: Entry[]; unfolded: boolean }) {
    const next = new Set(unfolded);
    for (const { id } of run.entries) {
      if (run.unfolded) next.delete(runKey(id));
      else next.add(runKey(id));
      feed.opened.delete(id);
    }
    setUnfolded(next);
  }
  const [revealed, setRevealed] = useState<Spot>();
  if (spot && spot !== revealed) {
    setRevealed(spot);
    setUnfolded(new Set([...unfolded, runKey(spot.entryId), ...subagentsAround(entries, spot.entryId)]));
  }

  const rows = useMemo(() => {
    // A call that is waiting for an answer is shown by its card.
    const shown = entries.filter(
      (entry) => !isBlank(entry) && !interactions.some(({ entryId }) => entryId === entry.id),
    );
    const nested = nestSubagents(shown, ({ id }) => unfolded.has(id));
    return foldRepeats(nested, {
      standsAlone: ({ id, label }) => Boolean(label) || siblings.has(id),
      // A call that is being read does not fold away when its repeats arrive.
      isUnfolded: ({ id }) => unfolded.has(runKey(id)) || feed.opened.has(id),
    });
  }, [entries, interactions, unfolded, siblings, feed]);

  const firstId = entries[0]?.id;
  const drawnFirstId = useRef(firstId);
  const prepended = drawnFirstId.current !== undefined && drawnFirstId.current !== firstId;
  useLayoutEffect(() => {
    drawnFirstId.current = firstId;
  });

  // Measuring a row above the view moves the scroll position, which ends WebKit's smooth scrolling.
  // So the rows that a reader is scrolling up to are drawn in batches, and not one by one.
  const list = useRef<VirtualizerHandle>(null);
  const [topBatch, setTopBatch] = useState(0);
  const [browsed, setBrowsed] = useState(false);
  if (!following && !browsed) setBrowsed(true);
  const ahead = !browsed ? [] : Array.from({ length: 2 * batch }, (_, at) => (topBatch - 1) * batch + at);

  // The page around the rows is drawn first. Both in one frame would block it for twice as long.
  const painted = usePainted();

  const scrollTo = useEffectEvent((entryId: string) => {
    // An entry that has no row is stood in for by the next that has.
    const from = entries.findIndex(({ id }) => id === entryId);
    if (from < 0) return;
    const later = new Set(entries.slice(from));
    const own = rows.findIndex(({ entry }) => entry.id === entryId);
    const at = own >= 0 ? own : rows.findIndex(({ entry }) => later.has(entry));
    leave();
    list.current?.scrollToIndex(at < 0 ? rows.length - 1 : at, { offset: -120 });
  });
  useEffect(() => {
    if (spot && painted) scrollTo(spot.entryId);
  }, [spot, painted]);

  function loadIfNearTop() {
    const { scrollTop = 0, scrollHeight = 0, clientHeight = 0 } = view.current ?? {};
    const nearTop = following ? scrollHeight <= clientHeight : scrollTop < loadWithin;
    if (hasMore && online && nearTop) feed.loadOlder(other ? "other" : "transcript").catch(complain);
  }
  // After a pause, so that the list has first made up for what was put in front.
  useEffect(() => {
    const timer = setTimeout(loadIfNearTop, 100);
    return () => clearTimeout(timer);
  });

  return (
    <div className="relative min-h-0 flex-1">
      <section
        ref={view}
        aria-label={hasFocus ? "Transcript" : "Other transcript"}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        tabIndex={0}
        className="h-full overflow-y-auto contain-strict -outline-offset-2 [overflow-anchor:none]"
        {...handlers}
      >
        <div ref={content} className="column flex min-h-full flex-col pb-5">
          <div style={{ height: topMargin }} className="flex shrink-0 justify-center text-xs">
            {hasMore && <Busy>Loading earlier messages…</Busy>}
          </div>
          <Virtualizer
            scrollRef={view}
            startMargin={topMargin}
            data={rows}
            shift={prepended}
            ref={list}
            itemSize={rowHeight}
            bufferSize={400}
            onResize={keepAtEnd}
            keepMounted={[...ahead, ...(following ? [rows.length - 1] : [])].filter(
              (at) => at >= 0 && at < rows.length,
            )}
            onScroll={(offset) => {
              setTopBatch(Math.floor((list.current?.findItemIndex(offset) ?? 0) / batch));
              loadIfNearTop();
            }}
          >
            {({ entry, depth, calls, run }) => (
              <div
                key={run ? runKey(entry.id) : entry.id}
                className={depth > 0 ? "border-l pl-[15px]" : undefined}
                style={{ marginLeft: depth && 22 * depth - 15 }}
              >
                {!painted ? (
                  <div style={{ height: rowHeight }} />
                ) : run ? (
                  <RepeatsRow
                    entry={entry}
                    count={run.count}
                    workspace={session.workspace}
                    unfolded={run.unfolded}
                    onToggle={() => toggleRun(run)}
                  />
                ) : entry.tool?.subagent ? (
                  <SubagentRow
                    tool={entry.tool}
                    subagent={entry.tool.subagent}
                    calls={calls}
                    workspace={session.workspace}
                    unfolded={unfolded.has(entry.id)}
                    onToggle={() => toggle(entry.id)}
                  />
                ) : (
                  <Row
                    feed={feed}
                    entry={entry}
                    workspace={session.workspace}
                    siblings={siblings.get(entry.id)}
                    spot={spot?.entryId === entry.id ? spot : undefined}
                    operator={operator}
                    running={running}
                  />
                )}
              </div>
            )}
          </Virtualizer>
          <Following value={{ leave, jumpToEnd }}>{children}</Following>
        </div>
      </section>
      {!following && (
        <Button className="absolute bottom-3 left-1/2 -translate-x-1/2 rounded-full! shadow-lg" onClick={jumpToEnd}>
          {interactions.length > 0 ? <StatusMark status="waiting" /> : <ArrowDown />}
          {interactions.length > 0 ? "Jump to what needs you" : "Jump to the latest"}
        </Button>
      )}
    </div>
  );
}
