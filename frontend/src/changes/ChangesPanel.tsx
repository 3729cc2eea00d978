import {
  CloudOff,
  FileDiff as DiffIcon,
  FolderX,
  GitBranch,
  Maximize2,
  Minimize2,
  PackageX,
  RefreshCw,
  Undo2,
  Users,
} from "lucide-react";
import { type ReactNode, useReducer, useState } from "react";
import { useHub, useHubState, useMachine, useReachable } from "../hub/context";
import { kindOf, messageOf } from "../hub/errors";
import { allPages } from "../hub/pages";
import { useRead } from "../hub/useCall";
import type { ChangesResult, Session, Transcript } from "../protocol.gen";
import { Panel } from "../session/Panel";
import { show } from "../shell/navigation";
import { oneLine } from "../tools/describe";
import { Button, IconButton } from "../ui/Button";
import { Picker } from "../ui/Menu";
import { Advice, Empty, Problem } from "../ui/Problem";
import { Busy } from "../ui/Status";
import { Visible } from "../ui/Visible";
import { names } from "./actions";
import { FileBrowser } from "./FileBrowser";
import { Finish } from "./Finish";
import { listChanges } from "./listChanges";
import { Review } from "./Review";
import { useByHand } from "./useByHand";

const mostTurns = 200;

export function ChangesPanel({ transcript: { session, entries, turns } }: { transcript: Transcript }) {
  const hub = useHub();
  const machine = useMachine();
  const reachable = useReachable();
  const sessionId = session.id;
  const [expanded, setExpanded] = useState(false);
  const [turnId, setTurnId] = useState("");
  // Files also change outside the session.
  const [round, refresh] = useReducer((count: number) => count + 1, 0);

  const running = turns.find(({ status }) => status === "running")?.id;
  // Calls may end in any order. A commit, a merge and an undo each leave a notice.
  const ended = entries.filter(({ kind, completedAt }) => completedAt && (kind === "tool" || kind === "notice")).length;
  // The sessions of one worktree have the same changes.
  const others = useHubState(({ sessions }) =>
    Object.values(sessions)
      .filter(({ id, worktree }) => id !== sessionId && worktree && worktree.path === session.worktree?.path)
      .map(({ status, leafId }) => (status === "working" ? status : leafId))
      .join(),
  );
  const stage = [ended, running ?? session.leafId, round, others].join();

  const listTurns = () => allPages((cursor) => hub.call("turn/list", { sessionId, cursor }));
  const { value: listed } = useRead("turn/list", ["all", sessionId], listTurns, { stage: running ?? session.leafId });
  const ran = listed
    ?.flatMap(({ turns }) => turns)
    .filter(({ startedAt, steeredInto, shell }) => startedAt && !steeredInto && !shell?.setup);
  const spans = [
    { id: "", name: "Whole session" },
    ...(ran ?? [])
      .map(({ id, text, byAgent }, at) => ({
        id,
        name: `Turn ${at + 1}`,
        description: byAgent ? "The agent went on by itself" : oneLine(text).slice(0, 80),
      }))
      .slice(-mostTurns)
      .reverse(),
  ];

  const tools = (
    <>
      <Picker label="Whose changes are shown" value={turnId} options={spans} onChange={setTurnId}>
        {spans.find(({ id }) => id === turnId)?.name}
      </Picker>
      <IconButton icon={RefreshCw} label="Refresh" className="ml-auto" disabled={!reachable} onClick={refresh} />
      <IconButton
        icon={expanded ? Minimize2 : Maximize2}
        label={expanded ? "Shrink the panel" : "Expand the panel"}
        className="max-md:hidden"
        onClick={() => setExpanded(!expanded)}
      />
    </>
  );
  return (
    <Panel title="Changes" size={expanded ? "whole" : "widest"} tools={tools}>
      {reachable ? (
        <>
          <Span
            key={turnId}
            session={session}
            turnId={turnId || undefined}
            stage={stage}
            begun={ran?.length !== 0}
            running={Boolean(running)}
          />
          <Review session={session} running={Boolean(running)} onSent={() => setExpanded(false)} />
          <Finish session={session} stage={stage} running={Boolean(running)} />
        </>
      ) : (
        <Empty icon={CloudOff} title={`${machine?.name} cannot be reached`}>
          <p>The files are on that machine. They show here once it is back, and so do your comments.</p>
        </Empty>
      )}
    </Panel>
  );
}

interface SpanProps {
  session: Session;
  turnId?: string;
  stage: string;
  /** Whether any turn has run. */
  begun: boolean;
  running: boolean;
}

/** The changes of a session, or of one turn. */
function Span({ session, turnId, stage, begun, running }: SpanProps) {
  const hub = useHub();
  const byHand = useByHand(session);
  const sessionId = session.id;
  const [inner, setInner] = useState<string>();
  async function read(): Promise<ChangesResult | string> {
    try {
      return await listChanges(hub, { sessionId, turnId, inner });
    } catch (error) {
      // The agent has removed that worktree.
      if (kindOf(error) === "not_found" && inner) setInner(undefined);
      if (kindOf(error) === "not_found") return messageOf(error);
      throw error;
    }
  }
  const {
    value: changes,
    error,
    reload,
  } = useRead("changes/list", ["panel", sessionId, turnId, inner], read, { stage });

  if (error) {
    return (
      <div className="flex-1 p-3">
        <Problem message={error} retry={reload} />
      </div>
    );
  }
  if (!changes) {
    return (
      <div className="m-auto">
        <Busy>Reading the files…</Busy>
      </div>
    );
  }
  if (typeof changes === "string") {
    return (
      <Empty icon={FolderX} title={"Nothing was recorded"}>
        <p>
          <Advice>{`${changes}.`}</Advice>
        </p>
      </Empty>
    );
  }

  const { files, sharedWith, rewound, worktrees = [], leftOut, base } = changes;
  return (
    <>
      {sharedWith.length > 0 && (
        <Note>
          <Users className="text-dim" />
          <p>
            This checkout is shared with {names(sharedWith)}. What is changed there during this session’s turns shows
            here too.
          </p>
        </Note>
      )}
      {!turnId &&
        worktrees.map(({ path, branch }) => (
          <Note key={path}>
            <GitBranch className="text-dim" />
            <p className="flex-1">
              {path === inner ? "These are the changes in the worktree" : "There is also a worktree at"}{" "}
              <code>
                <Visible>{path}</Visible>
              </code>
              {branch && `, on the branch ${branch}`}. This session’s commits leave it out.
            </p>
            <Button small onClick={() => setInner(path === inner ? undefined : path)}>
              {path === inner ? "Back" : "Show its changes"}
            </Button>
          </Note>
        ))}
      {leftOut && (
        <Note>
          <PackageX className="text-dim" />
          <p>
            Snapshots leave out <Visible>{names(leftOut)}</Visible>, so a rewind cannot put that back.
          </p>
        </Note>
      )}
      {rewound && (
        <Note>
          <Undo2 className="text-dim" />
          <p className="flex-1">The files from before the last rewind are kept.</p>
          {byHand && (
            <Button small disabled={running} onClick={() => show({ kind: "undoRewind", hub, session })}>
              Undo the rewind…
            </Button>
          )}
        </Note>
      )}
      {files.length === 0 ? (
        <Empty icon={DiffIcon} title={turnId ? "This turn changed no file" : begun ? "No changes" : "No turn yet"}>
          {!turnId && !inner && (
            <p>
              {!begun
                ? "What the agent changes shows here, file by file."
                : base
                  ? `This worktree has nothing that ${base} lacks.`
                  : "The session has left the files as it found them."}
            </p>
          )}
        </Empty>
      ) : (
        <FileBrowser session={session} turnId={turnId} inner={inner} changes={changes} running={running} />
      )}
    </>
  );
}

function Note({ children }: { children: ReactNode }) {
  return (
    <div className="flex min-h-10 shrink-0 items-center gap-2.5 border-b bg-sunk py-1.5 pr-3 pl-4 text-xs wrap-anywhere">
      {children}
    </div>
  );
}
