import { Check } from "lucide-react";
import { useAgentTitle, useCan, useFolder, useHub, useReachable } from "../hub/context";
import type { Entry, TeamRun, Worker } from "../protocol.gen";
import { ask, href } from "../shell/navigation";
import { Counts } from "../tools/Diff";
import { Button } from "../ui/Button";
import { cost, duration, notional, plural } from "../ui/format";
import { Files } from "./Files";
import { icons, Outcome } from "./parts";
import { latest } from "./progress";
import { AttemptRow, Said } from "./Timeline";
import type { Run } from "./useRun";

/** A mix's agents side by side. Their parts share rows, so that like stands next to like. */
export function Comparison({ run, agents, entries }: { run: Run; agents: Worker[]; entries: Entry[] }) {
  return (
    <div className="grid grid-cols-[repeat(auto-fit,minmax(min(300px,100%),1fr))] gap-x-4">
      {agents.map((agent) => (
        <Result key={agent.name} run={run} agent={agent} entries={entries} />
      ))}
    </div>
  );
}

const appliedOf = ({ appliedEarlier = [], applied }: TeamRun) => (applied ? [...appliedEarlier, applied] : []);

function whyNoChanges(known: boolean, reachable: boolean) {
  if (known) return "No changes to show.";
  return reachable ? "No changes yet." : "Its changes are on the machine.";
}

function Result({ run, agent: { name, agent, model }, entries }: { run: Run; agent: Worker; entries: Entry[] }) {
  const { team, tried, results } = run;
  const reachable = useReachable();
  const attempt = latest(tried, name);
  const result = results?.find(({ worker }) => worker === name);
  const id = team.imported ? result?.sessionId : attempt?.sessionId;
  const applied = appliedOf(team).includes(name);
  const gates = team.steps.filter(({ kind }) => kind === "gate");
  const took = attempt?.finishedAt && duration(Date.parse(attempt.finishedAt) - Date.parse(attempt.startedAt));
  const spent = result && cost(result.usage);
  const facts = [useAgentTitle(agent), model, took, spent && result.usage.notional ? `${spent} notional` : spent];
  return (
    <article
      aria-label={name}
      className={`box row-span-5 mb-4 grid grid-cols-1 grid-rows-subgrid divide-y *:border-line ${applied ? "border-ok" : ""}`}
    >
      <div className="px-3 py-2.5">
        <div className="flex items-center justify-between gap-2">
          <h3 className="truncate text-[15px] font-semibold">
            {id ? (
              <a href={href({ page: "session", id })} className="text-accent underline">
                {name}
              </a>
            ) : (
              name
            )}
          </h3>
          {attempt && <Outcome attempt={attempt} />}
        </div>
        <p className="text-xs text-dim wrap-anywhere" title={result?.usage.notional ? notional : undefined}>
          {facts.filter(Boolean).join(" · ")}
        </p>
      </div>
      <section
        aria-label={`The answer of ${name}`}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        tabIndex={0}
        className="max-h-80 overflow-y-auto -outline-offset-2"
      >
        {attempt ? <Said attempt={attempt} /> : <p className="px-3 py-2.5 text-dim">It has not begun.</p>}
      </section>
      <ul className="divide-y empty:border-0">
        {gates.map((gate) => {
          const checked = latest(tried, gate.name, name);
          return checked ? (
            <AttemptRow key={gate.name} brief run={run} attempt={checked} entries={entries} />
          ) : (
            <li key={gate.name} className="flex items-center gap-2 py-2 pr-3 pl-[30px] text-dim">
              <icons.gate /> <span className="mr-auto truncate">{gate.name}</span>
              <span className="shrink-0 text-xs">not run</span>
            </li>
          );
        })}
      </ul>
      <div>
        {result?.files ? (
          <Files sessionId={result.sessionId} />
        ) : (
          <p className="px-3 py-2 text-dim">
            {team.imported
              ? "Any changes that came with the import are listed above."
              : whyNoChanges(Boolean(result), reachable)}
          </p>
        )}
      </div>
      <div className="flex min-h-12 items-center gap-2 py-1.5 pr-2 pl-3 text-xs text-dim">
        {result && !team.imported && (
          <>
            {plural(result.files, "file")} <Counts added={result.additions} removed={result.deletions} />
          </>
        )}
        <span className="ml-auto">
          {applied ? (
            <span className="flex items-center gap-1.5 pr-1 font-medium text-ok">
              <Check /> Applied
            </span>
          ) : result?.worktree ? (
            <Apply run={run} worker={name} files={result.files} />
          ) : (
            result && !team.imported && "It works in the folder itself"
          )}
        </span>
      </div>
    </article>
  );
}

function Apply({ run: { session, team, tried, going }, worker, files }: { run: Run; worker: string; files: number }) {
  const hub = useHub();
  const folder = useFolder(session);
  const reachable = useReachable();
  if (!useCan("operator") || session.trashedAt) return null;
  if (going) return "It can be applied once the run ends";
  const doubts = team.steps.flatMap(({ name, kind }) => {
    const checked = latest(tried, name, worker);
    if (kind !== "gate") return [];
    if (checked?.standing !== "good") return `It has not passed ${name}.`;
    return checked.stale ? `Its files have changed since it passed ${name}.` : [];
  });
  const question = {
    title: `Apply the result of ${worker}?`,
    consequence: [
      `Its changes to ${plural(files, "file")} go into ${folder}, all or none, and are not committed.`,
      ...doubts,
      team.applied ? `What ${appliedOf(team).join(" and ")} changed stays there.` : "",
    ].join(" "),
    action: "Apply",
    harmless: true,
    run: () => hub.call("team/apply", { sessionId: session.id, worker }),
  };
  return (
    <Button className="text-[13.5px] text-text" disabled={!reachable || files === 0} onClick={() => ask(question)}>
      Apply…
    </Button>
  );
}
