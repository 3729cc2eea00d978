import { useRef, useState } from "react";
import { useFolder } from "../hub/context";
import { useOverview } from "../hub/hubs";
import { Cards } from "../inbox/Cards";
import type { TeamRun, Transcript } from "../protocol.gen";
import { Find } from "../search/Find";
import { Actions, usePanel } from "../session/Actions";
import { Details } from "../session/Details";
import { useWanted } from "../session/useWanted";
import { Header } from "../shell/Header";
import { useNavigation } from "../shell/navigation";
import type { Feed } from "../transcript/feed";
import { TranscriptView } from "../transcript/TranscriptView";
import { nameOf } from "../ui/format";
import { RunView } from "./RunView";

const views = ["Run", "Transcript"] as const;
const noBranches = new Map<string, string[]>();

/** The page of a session that is a team run. Nothing is written to it, so it has no composer. */
export function RunPage({ feed, transcript, team }: { feed: Feed; transcript: Transcript; team: TeamRun }) {
  const { session, interactions } = transcript;
  const { workflowId } = team.manifest;
  const panel = usePanel(session);
  const machine = useOverview(({ places, sessions }) => places.length > 1 && sessions.get(session.id)?.place.label);
  const scroller = useRef(null);
  const [view, setView] = useState<(typeof views)[number]>("Run");
  const seeking = useWanted(feed, session.id);
  const finding = useNavigation(({ finding }) => finding);
  if ((seeking || finding) && view === "Run") setView("Transcript");
  return (
    <div className="relative flex min-h-0 flex-1">
      <div className={`flex min-w-0 flex-1 flex-col ${panel ? "max-md:invisible" : ""}`}>
        <Header title={nameOf(session)}>
          <span className="min-w-0 flex-1 truncate text-dim max-md:invisible">
            {workflowId ? `Workflow ${workflowId}` : "Mix"} {machine && `on ${machine}`} · {useFolder(session)}
            {session.worktree && ` · ${session.worktree.branch}`}
          </span>
          <Actions transcript={transcript} />
        </Header>
        <div className="flex shrink-0 gap-5 border-b px-5">
          {views.map((name) => (
            <button
              key={name}
              type="button"
              aria-pressed={name === view}
              className="-mb-px border-b-2 border-transparent py-2 text-dim hover:text-text aria-pressed:border-text aria-pressed:text-text"
              onClick={() => {
                useNavigation.setState({ finding: undefined });
                setView(name);
              }}
            >
              {name}
            </button>
          ))}
        </div>
        <Find feed={feed} />
        {view === "Run" ? (
          <RunView feed={feed} transcript={transcript} team={team} />
        ) : (
          <TranscriptView ref={scroller} feed={feed} outline={transcript} siblings={noBranches}>
            <div className="pt-2">
              <Cards sessionId={session.id} interactions={interactions} />
            </div>
          </TranscriptView>
        )}
      </div>
      {panel === "details" && <Details transcript={transcript} />}
    </div>
  );
}
