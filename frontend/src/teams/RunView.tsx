import { useEffect } from "react";
import { Queue } from "../composer/Queue";
import { Trashed } from "../history/Banners";
import { useAgentTitle, useOnline, useReachable } from "../hub/context";
import { useOverview } from "../hub/hubs";
import { Cards } from "../inbox/Cards";
import { Away } from "../machines/Away";
import type { TeamRun, Transcript, Worker } from "../protocol.gen";
import { href } from "../shell/navigation";
import type { Feed } from "../transcript/feed";
import { cost } from "../ui/format";
import { Problem } from "../ui/Problem";
import { Busy, conditionOf, StatusMark, statusWords } from "../ui/Status";
import { complain } from "../ui/toasts";
import { Comparison } from "./Comparison";
import { Ending } from "./Ending";
import { Files } from "./Files";
import { ImportedChanges, importedChanges } from "./ImportedChanges";
import { Fold, Section } from "./parts";
import { Steps } from "./Steps";
import { Timeline } from "./Timeline";
import { type Run, useRun } from "./useRun";

export function RunView({ feed, transcript, team }: { feed: Feed; transcript: Transcript; team: TeamRun }) {
  const { session, entries, interactions, turns, hasMore } = transcript;
  const run = useRun(transcript, team);
  const { going, members, tried, results } = run;
  const online = useOnline();
  const reachable = useReachable();
  const pending = useOverview(({ pending }) => pending);
  // The messages between members may be anywhere in the transcript, which a run's limits keep short.
  useEffect(() => {
    if (hasMore && online) feed.loadUntil("transcript", () => false).catch(complain);
  }, [feed, hasMore, online]);

  const agents = team.manifest.workers.filter(({ kind }) => kind === "agent");
  const compared = team.manifest.mode === "mix" && agents.length > 0;
  const waiting = [
    { id: session.id, interactions },
    ...members.map(({ id }) => ({
      id,
      interactions: pending.flatMap(({ interaction }) => (interaction.sessionId === id ? interaction : [])),
    })),
  ];
  return (
    <section
      aria-label="Run"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
      tabIndex={0}
      className="relative min-h-0 flex-1 overflow-y-auto -outline-offset-2"
    >
      <div className="column @container max-w-[1180px] space-y-5 py-5">
        <Task text={team.task} />
        {session.trashedAt && <Trashed session={session} />}
        <Away className="rounded-lg bg-sunk px-3 py-2">
          This is the last that was heard. Changes and stale gates cannot be read until it is back.
        </Away>
        {run.error && (
          <Problem message={`Changes and stale gates could not be read. ${run.error}`} retry={run.reload} />
        )}
        <div className="rounded-xl border bg-side py-1 pr-1.5 pl-3.5 empty:hidden">
          <Queue sessionId={session.id} turns={turns.filter(({ held }) => held)} />
        </div>
        {!going && turns.length === 0 && <Ending run={run} entries={entries} />}
        {waiting.map(({ id, interactions }) => (
          <Cards key={id} sessionId={id} interactions={interactions} />
        ))}
        {team.imported && importedChanges(entries).length > 0 && (
          <Section title="Changes that came with the import">
            <ImportedChanges entries={entries} />
          </Section>
        )}
        {compared ? (
          <>
            <Section title="Comparison">
              <Comparison run={run} agents={agents} entries={entries} />
            </Section>
            {entries.some(({ tool }) => tool?.name === "message") && (
              <Section title="Messages">
                <Timeline run={run} attempts={[]} entries={entries} />
              </Section>
            )}
          </>
        ) : (
          <div className="grid items-start gap-x-7 gap-y-5 @3xl:grid-cols-[340px_1fr]">
            <div className="min-w-0 space-y-5">
              <Section title="Steps">
                <Steps steps={team.steps} tried={tried} />
              </Section>
              {agents.length > 0 && (
                <Section title="Members">
                  {agents.map((agent) => (
                    <Member key={agent.name} run={run} agent={agent} />
                  ))}
                </Section>
              )}
            </div>
            <div className="min-w-0 space-y-5">
              <Section title="Attempts">
                {tried.length > 0 ? (
                  <Timeline run={run} attempts={tried} entries={entries} />
                ) : session.status === "working" && reachable ? (
                  <Busy>Starting the members…</Busy>
                ) : (
                  <p className="text-dim">{going ? "Nothing runs until the roster is approved." : "None."}</p>
                )}
              </Section>
              {results?.some(({ files }) => files > 0) && (
                <Section title="Changed since the run began">
                  <div className="box">
                    <Files sessionId={session.id} />
                  </div>
                </Section>
              )}
            </div>
          </div>
        )}
      </div>
    </section>
  );
}

/** The task, folded to its first line if it would push the run off the screen. */
function Task({ text }: { text: string }) {
  const whole = <p className="verbatim px-3.5 py-3">{text.trim()}</p>;
  if (text.length < 500 && text.split("\n").length < 6) return <div className="rounded-lg bg-sel/60">{whole}</div>;
  return (
    <ul className="overflow-hidden rounded-lg bg-sel/60">
      <Fold line={<span className="truncate">{text.trim().slice(0, 300)}</span>}>{whole}</Fold>
    </ul>
  );
}

function Member({ run: { team, members, results }, agent: { name, agent } }: { run: Run; agent: Worker }) {
  const id = team.members[name];
  const session = members.find((member) => member.id === id);
  const result = results?.find(({ worker }) => worker === name);
  const status = session ? conditionOf(session) : "closed";
  const reachable = useReachable();
  const line = (
    <>
      <StatusMark status={status} stale={!reachable} />
      <span className="truncate">{name}</span>
      <span className="mr-auto truncate text-xs text-dim">{useAgentTitle(agent)}</span>
      <span className="text-xs text-dim">
        {[result && cost(result.usage), session && statusWords[status]].filter(Boolean).join(" · ")}
      </span>
    </>
  );
  return id && (session || result) ? (
    <a href={href({ page: "session", id })} className="row">
      {line}
    </a>
  ) : (
    <p className="row text-dim hover:bg-transparent">{line}</p>
  );
}
