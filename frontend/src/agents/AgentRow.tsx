import { Download } from "lucide-react";
import { useState } from "react";
import { useCan, useHub, useMachine } from "../hub/context";
import { messageOf } from "../hub/errors";
import { addressOf } from "../hub/hub";
import { useAccess } from "../profiles/useAccess";
import type { AgentInfo } from "../protocol.gen";
import { go, show } from "../shell/navigation";
import { Button } from "../ui/Button";
import { Advice, Problem } from "../ui/Problem";
import { Busy } from "../ui/Status";
import { useAction } from "../ui/useAction";
import { AddAccount, QuotaLeft } from "./Accounts";
import { LogIn } from "./LogIn";

function paysWith({ keys, login }: AgentInfo) {
  if (keys) return `uses the API key in ${keys.join(" or ")}`;
  return login ? `uses its own login (${login})` : "uses its own login";
}

/** An agent on a machine. A `compact` row leaves starting a session to what is around it. */
export function AgentRow({ agent, compact }: { agent: AgentInfo; compact?: boolean }) {
  const hub = useHub();
  const machine = useMachine();
  const [operator, admin] = [useCan("operator"), useCan("admin")];
  // A login runs on a terminal, which a machine may refuse its hub.
  const { terminals } = useAccess();
  const { name, title, available, problem, version, install, loggedIn } = agent;
  const builtin = agent.capabilities.context;
  const { run, busy, error } = useAction(async () => {
    await hub.call(available ? "agent/check" : "agent/install", { machine: addressOf(machine), name });
    if (machine) await hub.refreshAgents(machine.id);
  });
  const [adding, setAdding] = useState(false);
  const failure = error ?? (install?.running ? undefined : install?.error);
  return (
    <li aria-label={title} className={`space-y-2.5 px-4 ${compact ? "py-1" : "py-3"}`}>
      <div className="flex min-h-7 flex-wrap items-center justify-end gap-2">
        <div
          className={`min-w-0 flex-1 ${compact ? "basis-24 items-baseline gap-3 md:flex" : "basis-32 space-y-0.5 md:basis-48"}`}
        >
          <p
            className={`flex shrink-0 flex-wrap items-baseline gap-x-2 wrap-anywhere ${compact ? "md:min-w-28" : "font-medium"}`}
          >
            {title}
            {name !== title && !title.endsWith(`(${name})`) && !compact && (
              <code className="text-xs font-normal text-dim">{name}</code>
            )}
          </p>
          <div className="min-w-0 text-xs text-dim wrap-anywhere">
            {install?.running ? (
              <Busy>{install.progress || "Installing…"}</Busy>
            ) : builtin ? (
              available ? (
                "Part of Switchboard · uses the models that you set up"
              ) : (
                "No model yet. An API key or a local model is enough."
              )
            ) : !available ? (
              <Advice>{problem && !problem.includes("agents install") ? problem : "Not installed"}</Advice>
            ) : loggedIn === false ? (
              <>
                <span className="text-bad">Not logged in</span> ·{" "}
                <Advice>{`run \`switchboard agents login ${name}\` on ${machine?.name}`}</Advice>
              </>
            ) : (
              <>
                {loggedIn ? <span className="text-ok">Logged in</span> : "Installed · login not checked"}
                {loggedIn && ` · ${paysWith(agent)}`}
                {version && ` · ${version}`}
              </>
            )}
          </div>
        </div>
        <div className="flex flex-wrap justify-end gap-[inherit] empty:hidden">
          {builtin && (
            <Button
              look={available ? "quiet" : "plain"}
              small={compact}
              onClick={() => go({ page: "models", id: machine?.id })}
            >
              {available || !admin ? "Models" : "Set up a model"}
            </Button>
          )}
          {available && admin && !compact && agent.preset === name && (
            <Button look="quiet" onClick={() => setAdding(true)}>
              Add an account
            </Button>
          )}
          {available && admin && terminals && agent.preset && (!compact || loggedIn === false) && (
            <LogIn agent={agent} small={compact} onEnd={run} />
          )}
          {available && operator && !builtin && (
            <Button
              look="quiet"
              small={compact}
              disabled={busy}
              title="Starts the agent, to see whether it is logged in"
              onClick={run}
            >
              {busy ? "Checking…" : "Check"}
            </Button>
          )}
          {available && operator && !compact && (
            <Button look="main" onClick={() => show({ kind: "new", machineId: machine?.id, agent: name })}>
              Start a session
            </Button>
          )}
          {!available && admin && agent.package && (
            <Button
              small={compact}
              disabled={busy || install?.running}
              title={`Installs ${agent.package} in Switchboard’s home folder on ${machine?.name}`}
              onClick={run}
            >
              <Download /> {install?.running ? "Installing" : "Install"}
            </Button>
          )}
        </div>
      </div>
      {!compact && <QuotaLeft quota={agent.quota} />}
      {!compact && agent.warning && <p className="text-xs text-need">{agent.warning}</p>}
      {adding && <AddAccount agent={agent} onClose={() => setAdding(false)} />}
      {failure && <Problem message={messageOf(failure)} />}
    </li>
  );
}
