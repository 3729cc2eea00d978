import { CircleAlert, CircleCheck, CirclePause, Play } from "lucide-react";
import { useCan, useHub, useReachable } from "../hub/context";
import { uuid } from "../hub/uuid";
import type { Entry, TurnStatus } from "../protocol.gen";
import { Button } from "../ui/Button";
import { CopyButton } from "../ui/CopyButton";
import { cost, duration, plural } from "../ui/format";
import { Advice, Problem } from "../ui/Problem";
import { useAction } from "../ui/useAction";
import type { Run } from "./useRun";

const stopped = { icon: CirclePause, colour: "text-dim", title: "The run was stopped" };
const endings: Partial<Record<TurnStatus, typeof stopped>> = {
  completed: { icon: CircleCheck, colour: "text-ok", title: "The run has completed" },
  failed: { icon: CircleAlert, colour: "text-bad", title: "The run has failed" },
  interrupted: { ...stopped, title: "The run was interrupted" },
};
const imported = { ...stopped, title: "This run was imported, and can only be read" };

/** How a run ended, the gist of its retrospective, and the way to take it up again. */
export function Ending({ run, entries }: { run: Run; entries: Entry[] }) {
  const { session, team, tried } = run;
  const { id: sessionId, lastTurn } = session;
  const hub = useHub();
  const reachable = useReachable();
  const operator = useCan("operator") && !session.trashedAt;
  const resume = useAction(() => hub.insist("turn/start", { sessionId, turnId: uuid(), text: "Resume the run." }));
  const { icon: Icon, colour, title } = team.imported ? imported : (lastTurn && endings[lastTurn]) || stopped;
  // A failure that follows from outcomes would only happen again, since they are not done anew.
  const unfinished = tried.length === 0 || tried.some(({ outcome }) => !outcome);
  const resumable = !team.imported && lastTurn !== "completed" && (lastTurn !== "failed" || unfinished);
  const reason = lastTurn === "failed" && entries.findLast(({ error }) => error)?.text;
  const path = `.switchboard/assets/retrospectives/${team.manifest.id}.md`;
  return (
    <section aria-label="How it ended" className="box divide-y">
      <div className="flex flex-wrap items-center gap-x-4 gap-y-2 px-3 py-2.5">
        <div className="min-w-0 flex-1 basis-64 space-y-1">
          <h2 className="flex items-center gap-2 text-[15px] font-semibold">
            <Icon className={colour} /> {title}
          </h2>
          {reason && (
            <p className="verbatim pl-[23px]">
              <Advice>{reason}</Advice>
            </p>
          )}
          <p className="pl-[23px] text-dim wrap-anywhere">{gist(run)}</p>
        </div>
        {resumable && operator && (
          <Button
            look="main"
            title="Steps that have ended are not done again"
            disabled={!reachable || resume.busy}
            onClick={resume.run}
          >
            <Play className="size-3 fill-current" /> Resume
          </Button>
        )}
        {resume.error && (
          <div className="w-full">
            <Problem message={resume.error} />
          </div>
        )}
      </div>
      {!team.imported && lastTurn !== "interrupted" && (
        <div className="flex items-center gap-2 py-1 pr-1.5 pl-[35px] text-xs text-dim">
          <p className="min-w-0 flex-1 wrap-anywhere">
            The retrospective is in the folder, at <code className="text-xs text-text">{path}</code>
          </p>
          <CopyButton text={path} label="Copy the path" />
        </div>
      )}
    </section>
  );
}

function gist({ team, tried, results = [] }: Run) {
  const ends = tried.map(({ finishedAt, startedAt }) => Date.parse(finishedAt ?? startedAt));
  if (ends.length === 0) return "No step was begun.";
  const attempts = tried.filter(({ kind }) => kind !== "question");
  const retried = new Set(attempts.filter(({ number }) => number > 1).map(({ step }) => step));
  const failed = attempts.filter(({ standing }) => standing === "bad" || standing === "other").map(({ step }) => step);
  const failures = [...new Set(failed)].map(
    (step) => `${step} (${plural(failed.filter((name) => name === step).length, "time")})`,
  );
  const costs = new Map<string, number>();
  for (const { cost = 0, currency = "USD" } of results.map(({ usage }) => usage))
    costs.set(currency, (costs.get(currency) ?? 0) + cost);
  const spent = [...costs].flatMap(([currency, sum]) => cost({ cost: sum, currency }) ?? []).join(" and ");
  const took = duration(Math.max(...ends) - Date.parse(team.manifest.createdAt));
  const kind = results.some(({ usage }) => usage.notional) ? " notional" : "";
  return [
    `${plural(attempts.length, "attempt")} in ${took}${spent && `, for ${spent}${kind}`}.`,
    failures.length > 0 && `Did not succeed: ${failures.join(", ")}.`,
    retried.size > 0 && `Done again: ${[...retried].join(", ")}.`,
  ]
    .filter(Boolean)
    .join(" ");
}
