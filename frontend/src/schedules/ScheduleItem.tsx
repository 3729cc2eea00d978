import { ChevronRight } from "lucide-react";
import { limitsOf } from "../budgets/amounts";
import { useAgentTitle, useCan, useHub, useMachine } from "../hub/context";
import { addressOf } from "../hub/hub";
import { uuid } from "../hub/uuid";
import type { Schedule, ScheduleRun } from "../protocol.gen";
import { ask, href } from "../shell/navigation";
import { oneLine } from "../tools/describe";
import { Button } from "../ui/Button";
import { plural, tilde } from "../ui/format";
import { Problem } from "../ui/Problem";
import { useAction } from "../ui/useAction";
import { Visible } from "../ui/Visible";
import { describe, moment } from "./when";

const states: Partial<Record<string, string>> = {
  working: "Working",
  waiting: "Needs you",
  held: "Held by a usage limit or a login",
  completed: "Finished",
  canceled: "Stopped",
  failed: "Failed",
  interrupted: "Interrupted",
  gone: "Its session was deleted",
};

const unstarted = { skipped: "Skipped", missed: "Missed", failed: "Could not start" };

const outcomeOf = ({ outcome, state = "", problem }: ScheduleRun) =>
  outcome === "started" ? (states[state] ?? state) : `${unstarted[outcome]}: ${problem}`;

function Run({ run }: { run: ScheduleRun }) {
  const isBad = run.outcome === "failed" || run.outcome === "missed" || run.state === "failed";
  return (
    <span className="flex gap-3">
      <span className="shrink-0 text-dim tabular-nums">{moment(run.dueAt)}</span>
      {run.sessionId && run.state !== "gone" ? (
        <a
          href={href({ page: "session", id: run.sessionId })}
          className={`underline underline-offset-2 ${isBad ? "text-bad" : "text-accent"}`}
        >
          {outcomeOf(run)}
        </a>
      ) : (
        outcomeOf(run)
      )}
    </span>
  );
}

function nextOf({ ended, paused, next }: Schedule) {
  if (ended) return `It has ended, since ${ended}. Edit and save it to run it as yourself.`;
  if (paused) return "Paused";
  return next.length > 0 ? `Next: ${next.map(moment).join(" · ")}` : "It has no run to come.";
}

export function ScheduleItem({ schedule, onEdit }: { schedule: Schedule; onEdit(): void }) {
  const { id, plan, device, paused, ended, runs } = schedule;
  const hub = useHub();
  const owner = useMachine();
  const operator = useCan("operator");
  const agent = useAgentTitle(plan.agent);
  const target = { machine: addressOf(owner), scheduleId: id };
  const title = plan.name || oneLine(plan.prompt);
  const [last, ...earlier] = runs;
  const runNow = useAction(() => hub.call("schedule/run", { ...target, runId: uuid() }), last?.state);
  const toggle = useAction(() => hub.call("schedule/update", { ...target, paused: !paused }));
  const remove = () =>
    ask({
      title: "Remove this schedule?",
      consequence: "It runs no more. The sessions that it began stay.",
      action: "Remove",
      run: () => hub.call("schedule/remove", target),
    });
  const facts = [
    describe(plan),
    tilde(plan.workspace, owner?.homeDir),
    plan.workflow ? `workflow ${plan.workflow}` : agent,
    plan.mode && `${plan.mode} mode`,
    plan.worktree && "in a worktree",
    limitsOf(plan.budget) && `at most ${limitsOf(plan.budget)}`,
    `as ${device}`,
  ];
  const error = runNow.error ?? toggle.error;
  return (
    <li aria-label={title} className="space-y-2 px-4 py-3 wrap-anywhere">
      <div className="flex flex-wrap items-start gap-x-4 gap-y-2">
        <div className="min-w-0 flex-1 basis-64">
          <h3 className="line-clamp-2 font-medium">
            <Visible>{title}</Visible>
          </h3>
          <p className="text-xs text-dim">{facts.filter(Boolean).join(" · ")}</p>
        </div>
        {operator && (
          <div className="flex flex-wrap gap-1.5">
            <Button small disabled={runNow.busy || Boolean(ended)} onClick={runNow.run}>
              Run now
            </Button>
            {(paused || schedule.next.length > 0) && (
              <Button small disabled={toggle.busy} onClick={toggle.run}>
                {paused ? "Resume" : "Pause"}
              </Button>
            )}
            <Button small onClick={onEdit}>
              Edit
            </Button>
            <Button small onClick={remove}>
              Remove…
            </Button>
          </div>
        )}
      </div>
      <div className="space-y-1 text-xs">
        <p className={ended ? "text-bad" : ""}>{nextOf(schedule)}</p>
        {last && <Run run={last} />}
        {earlier.length > 0 && (
          <details className="group/runs space-y-1">
            <summary className="flex w-fit list-none items-center gap-1 text-dim hover:text-text max-md:py-3 [&::-webkit-details-marker]:hidden">
              <ChevronRight className="size-3 group-open/runs:rotate-90" /> {plural(earlier.length, "earlier run")}
            </summary>
            {earlier.map((run) => (
              <Run key={run.at} run={run} />
            ))}
          </details>
        )}
      </div>
      {error && <Problem message={error} />}
    </li>
  );
}
