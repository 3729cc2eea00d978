import { SessionBudget } from "../budgets/SessionBudget";
import { modeWithin } from "../hub/access";
import { useAgentTitle, useFolder, useHub, useMachine } from "../hub/context";
import { useOverview } from "../hub/hubs";
import { useCall } from "../hub/useCall";
import { useAccess } from "../profiles/useAccess";
import { summary } from "../profiles/wording";
import type { Choice, Transcript } from "../protocol.gen";
import { href } from "../shell/navigation";
import { isRun } from "../teams/membership";
import { CopyButton } from "../ui/CopyButton";
import { Facts } from "../ui/Facts";
import { contextShare, cost, nameOf, notional, tilde } from "../ui/format";
import { Problem } from "../ui/Problem";
import { conditionOf, statusWords } from "../ui/Status";
import { PullRequestLink } from "../worktrees/Marks";
import { modeName } from "./modes";
import { Panel } from "./Panel";

export const choiceName = (choices: Choice[] | undefined, id?: string) =>
  choices?.find((choice) => choice.id === id)?.name ?? id;

const count = (value?: number) => value?.toLocaleString("en");
const moment = (time: string) => new Date(time).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });

export function Details({ transcript: { session, usage, agent, turns } }: { transcript: Transcript }) {
  const hub = useHub();
  const machine = useMachine();
  const access = useAccess(session.profiles);
  const share = contextShare(usage);
  const sessionId = session.id;
  const stage = `${session.leafId} ${session.status} ${turns.length}`;
  const { value: stats, error } = useCall("session/stats", { sessionId }, { stage });
  const parent = useOverview(({ sessions }) => sessions.get(session.parentId ?? "")?.session);
  const facts = {
    Status: statusWords[conditionOf(session)],
    Agent: useAgentTitle(session.agent),
    Model: choiceName(agent.models, session.model ?? agent.model),
    Effort: choiceName(agent.efforts, session.reasoningEffort ?? agent.effort),
    Mode: !isRun(session) && modeName(modeWithin(access, session.mode)),
    Profile: session.profiles && `${session.profiles.join(", ")}: ${summary(access.limits)}`,
    Requests: session.approvalTimeout ? `Expire after ${session.approvalTimeout}` : "Wait until answered",
    Machine: machine?.name,
    Through: machine?.local ? undefined : hub.title,
    Folder: useFolder(session),
    Worktree: session.worktree && (
      <a href={href({ page: "worktrees" })} className="text-accent underline">
        {tilde(session.worktree.path, machine?.homeDir)}
      </a>
    ),
    Branch: stats?.branch ?? session.worktree?.branch,
    Base: session.worktree?.base,
    Published: session.pullRequest && <PullRequestLink url={session.pullRequest} />,
    [session.member ? "Team run" : "Made from"]: session.parentId && (
      <a href={href({ page: "session", id: session.parentId })} className="text-accent underline">
        {parent ? nameOf(parent) : "An earlier session"}
      </a>
    ),
    Scheduled: session.scheduled && (
      <a href={href({ page: "schedules" })} className="text-accent underline">
        For {moment(session.scheduled.dueAt)}
      </a>
    ),
    [session.onlyRetold ? "Retold" : "Handed off"]:
      session.handedOff && "The agent was given the earlier conversation as text",
    Started: moment(session.createdAt),
    Messages: stats && `${count(stats.userMessages)} yours, ${count(stats.assistantMessages)} the agent’s`,
    "Tool calls": count(stats?.toolCalls),
    Queued: count(stats?.queued),
    Context: share && `${share} of ${count(usage.contextSize)} tokens`,
    "Tokens in": count(usage.inputTokens),
    "Tokens out": count(usage.outputTokens),
    "Tokens not reported": usage.unreportedTokens ? `about ${count(usage.unreportedTokens)}` : undefined,
    Cost: cost(usage) && (usage.notional ? <span title={notional}>{cost(usage)} notional</span> : cost(usage)),
    "Of that, on the side": cost({ cost: usage.side?.cost, currency: usage.currency }),
  };
  return (
    <Panel title="Details">
      <div className="space-y-4 overflow-y-auto p-4">
        <Facts of={facts} className="space-y-2" />
        {error && <Problem quiet message={error} />}
        <SessionBudget session={session} usage={usage} />
        <div className="flex items-center justify-between border-t pt-3 text-dim">
          Follow it in a terminal
          <CopyButton
            text={`switchboard attach ${hub.saved ? `--hub ${hub.name} ` : ""}${session.id}`}
            label="Copy the command"
          />
        </div>
      </div>
    </Panel>
  );
}
