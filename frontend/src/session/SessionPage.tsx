import { CircleAlert, FlaskConical, MessageSquare } from "lucide-react";
import { useEffect, useMemo, useRef } from "react";
import { useStore } from "zustand";
import { useShallow } from "zustand/shallow";
import { Notices } from "../attention/Notices";
import { Composer } from "../composer/Composer";
import { Queue } from "../composer/Queue";
import { ContextPanel } from "../context/ContextPanel";
import { FilesOf } from "../files/FileLink";
import { OtherBranch, Trashed } from "../history/Banners";
import { useAgent, useAgentTitle, useCan, useFolder, useHub, useHubState, useReachable } from "../hub/context";
import { kindOf, messageOf } from "../hub/errors";
import { useOverview } from "../hub/hubs";
import { Cards } from "../inbox/Cards";
import { Away } from "../machines/Away";
import { demoModel } from "../models/useModels";
import { Footer } from "../plugins/Footer";
import { Persona, ReadOnly } from "../profiles/Restricted";
import type { Session, Transcript } from "../protocol.gen";
import { Find } from "../search/Find";
import { Header } from "../shell/Header";
import { go } from "../shell/navigation";
import { MemberBar } from "../teams/MemberBar";
import { TerminalDock } from "../terminal/TerminalDock";
import { Feed } from "../transcript/feed";
import { TranscriptView } from "../transcript/TranscriptView";
import { useTree } from "../tree/useTree";
import { Button } from "../ui/Button";
import { nameOf } from "../ui/format";
import { later } from "../ui/later";
import { Empty, Problem } from "../ui/Problem";
import { Busy } from "../ui/Status";
import { WorktreeMark } from "../worktrees/Marks";
import { Actions, usePanel } from "./Actions";
import { Background } from "./Background";
import { Details } from "./Details";
import { GoOn } from "./GoOn";
import { Missing } from "./Located";
import { Progress } from "./Progress";
import { Todos } from "./Todos";
import { useWanted } from "./useWanted";

const ChangesPanel = later(async () => (await import("../changes/ChangesPanel")).ChangesPanel);
const FilesPanel = later(async () => (await import("../files/FilesPanel")).FilesPanel);
const PullPanel = later(async () => (await import("../pulls/PullPanel")).PullPanel);
const RunPage = later(async () => (await import("../teams/RunPage")).RunPage);
const TreePanel = later(async () => (await import("../tree/TreePanel")).TreePanel);

export function SessionPage({ id }: { id: string }) {
  const hub = useHub();
  const feed = useMemo(() => new Feed(hub, id), [hub, id]);
  useEffect(() => feed.follow(), [feed]);
  const transcript = useStore(feed.store, ({ transcript }) => feed.outline(transcript));
  const error = useStore(feed.store, ({ error }) => error);
  const listed = useHubState((state) => state.sessions[id]);

  if (transcript?.team) return <RunPage feed={feed} transcript={transcript} team={transcript.team} />;
  if (transcript) return <Conversation feed={feed} transcript={transcript} />;
  return (
    <>
      <Header title={listed ? nameOf(listed) : "Session"} />
      {kindOf(error) === "not_found" ? (
        <Missing />
      ) : error ? (
        <Empty icon={CircleAlert} title="This session could not be read">
          <p>{messageOf(error)}</p>
          <Button onClick={() => feed.resume()}>Try again</Button>
        </Empty>
      ) : (
        <div className="m-auto">
          <Busy>Loading…</Busy>
        </div>
      )}
    </>
  );
}

function Conversation({ feed, transcript }: { feed: Feed; transcript: Transcript }) {
  const { session, turns, todos, agent, moreInteractions } = transcript;
  // A transcript holds only the first of very many requests.
  const allPending = useHubState(({ pending }) => (moreInteractions ? pending : undefined));
  const interactions = allPending?.filter(({ sessionId }) => sessionId === session.id) ?? transcript.interactions;
  const panel = usePanel(session);
  const { activity, other, moves } = useStore(
    feed.store,
    useShallow(({ activity, other, moves }) => ({ activity, other, moves })),
  );
  const tree = useTree(feed, transcript, panel === "tree");
  const seeking = useWanted(feed, session.id);
  const view = useRef<{ jumpToEnd(): void }>(null);
  const running = turns.find(({ status }) => status === "running");
  const agentTitle = useAgentTitle(session.agent);
  const folder = useFolder(session);
  const operator = useCan("operator");
  const reachable = useReachable();
  const machine = useOverview(({ places, sessions }) => places.length > 1 && sessions.get(session.id)?.place.label);
  const writable = !other && !session.trashedAt;
  return (
    <div className="relative flex min-h-0 flex-1">
      <div
        data-conversation
        className={`flex min-w-0 flex-1 flex-col has-[+[data-size=whole]]:invisible ${panel ? "max-md:invisible" : ""}`}
      >
        <Header title={nameOf(session)}>
          <Persona session={session} />
          <span className="min-w-0 flex-1 truncate text-dim max-md:invisible">
            {agentTitle} {machine && `on ${machine}`} · {folder} <WorktreeMark session={session} />
          </span>
          <Actions transcript={transcript} />
        </Header>
        {(session.model ?? agent.model) === demoModel && (
          <p className="flex items-center gap-2 border-b bg-sunk px-5 py-1.5 text-xs text-dim">
            <FlaskConical /> The model is scripted: its replies were written in advance. The agent and its tools are
            real.
          </p>
        )}
        <MemberBar session={session} />
        <Notices about={session} />
        <Find feed={feed} />
        {seeking && (
          <div className="border-b px-5 py-1.5 text-xs">
            <Busy>Going to that message…</Busy>
          </div>
        )}
        <FilesOf value={operator ? session.id : undefined}>
          <TranscriptView
            key={other?.session.leafId ?? moves}
            ref={view}
            feed={feed}
            outline={transcript}
            siblings={tree.siblings}
          >
            {!session.leafId && writable && !running && operator && (
              <Empty icon={MessageSquare} title={`What should ${agentTitle} do?`}>
                <p>
                  It works in {session.worktree && "a worktree of "}
                  <code className="text-text">{folder}</code>, and carries on when you close this window.
                </p>
              </Empty>
            )}
            {writable && (
              <div className="space-y-3 pt-2">
                <Cards sessionId={session.id} interactions={interactions} />
                {running && !running.shell && reachable && interactions.length === 0 && (
                  <Progress turn={running} activity={activity} />
                )}
                <GoOn transcript={transcript} />
              </div>
            )}
          </TranscriptView>
        </FilesOf>
        <div className="column space-y-2 pb-3 md:pb-5">
          <Away className="rounded-lg bg-sunk px-3 py-2">Nothing can be sent until it is back.</Away>
          <Wake session={session} />
          <div className="divide-y rounded-xl border bg-side *:py-1 *:pr-1.5 *:pl-3.5 empty:hidden">
            <Background all={session.background} />
            <Todos todos={todos} />
            <Queue sessionId={session.id} turns={turns} />
          </div>
          {other && <OtherBranch feed={feed} session={session} branch={other} running={Boolean(running)} />}
          {/* Hidden and not removed, or it would take the focus each time that it came back. */}
          <div hidden={Boolean(other)} className="space-y-2">
            {session.trashedAt ? (
              <Trashed session={session} />
            ) : operator ? (
              <Composer
                session={session}
                agent={agent}
                running={running}
                lastReply={transcript.entries.findLast(({ kind }) => kind === "assistant")?.text}
                earlier={() =>
                  transcript.entries.flatMap(({ kind, text, automatic }) =>
                    kind === "user" && text && !automatic ? text : [],
                  )
                }
                onSent={() => {
                  feed.point();
                  view.current?.jumpToEnd();
                }}
              />
            ) : (
              <ReadOnly session={session} />
            )}
            {!session.trashedAt && <Footer sessionId={session.id} turnId={running?.id} />}
          </div>
        </div>
        <TerminalDock key={session.id} session={session} />
      </div>
      {panel === "changes" && <ChangesPanel key={session.id} transcript={transcript} />}
      {panel === "files" && <FilesPanel key={session.id} session={session} stage={running?.id} />}
      {panel === "pull" && <PullPanel key={session.id} session={session} />}
      {panel === "tree" && <TreePanel feed={feed} session={session} tree={tree} running={Boolean(running)} />}
      {panel === "details" && <Details transcript={transcript} />}
      {panel === "context" && <ContextPanel key={session.id} feed={feed} transcript={transcript} />}
    </div>
  );
}

/** How starting the agent ahead of the first prompt is going. */
function Wake({ session }: { session: Session }) {
  const hub = useHub();
  const wake = useHubState((state) => state.wakes[session.id]);
  const title = useAgentTitle(session.agent);
  const hasModels = useAgent(session.agent)?.capabilities.context;
  if (!wake) return null;
  if (!wake.error) return <Busy>{`Starting ${title}…`}</Busy>;

  return (
    <div className="max-h-[45vh] overflow-y-auto">
      <Problem message={messageOf(wake.error)} retry={() => hub.wake(session.id)}>
        {hasModels ? (
          <Button small onClick={() => go({ page: "models", id: session.machineId })}>
            See models
          </Button>
        ) : (
          <Button small onClick={() => go({ page: "agents", id: session.machineId })}>
            See agents
          </Button>
        )}
      </Problem>
    </div>
  );
}
