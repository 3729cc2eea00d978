import { RefreshCw } from "lucide-react";
import type { ReactNode } from "react";
import { useCan, useHub, useMachine, useReachable } from "../hub/context";
import type { Place } from "../hub/overview";
import { Away } from "../machines/Away";
import { MachinePage } from "../machines/MachinePage";
import { native } from "../native";
import { href, show } from "../shell/navigation";
import { Button } from "../ui/Button";
import { Advice, Problem } from "../ui/Problem";
import { Busy } from "../ui/Status";
import { complain } from "../ui/toasts";
import { AgentRow } from "./AgentRow";
import { Demo } from "./Demo";
import { useAgents } from "./useAgents";

interface Props {
  machineId?: string;
  firstRun?: boolean;
  /** What follows the list. */
  more?: ReactNode;
}

/** A machine's agents. Before there is any session it is also the welcome. */
export function AgentsPage({ machineId, firstRun, more }: Props) {
  return (
    <MachinePage
      title={firstRun ? "Welcome" : "Agents"}
      route={{ page: "agents", id: machineId }}
      actions={<CheckAgain />}
    >
      {(place) => <Agents key={place.machine.id} place={place} firstRun={firstRun} more={more} />}
    </MachinePage>
  );
}

function CheckAgain() {
  const hub = useHub();
  const machine = useMachine();
  return (
    <Button
      look="quiet"
      small
      className="ml-auto"
      disabled={!useReachable()}
      onClick={() => machine && hub.refreshAgents(machine.id).catch(complain)}
    >
      <RefreshCw className="size-3.5" /> <span className="max-md:sr-only">Check again</span>
    </Button>
  );
}

function Agents({ place: { here, label, machine }, firstRun, more }: Props & { place: Place }) {
  const admin = useCan("admin");
  const { catalog, error } = useAgents();
  const agents = catalog?.agents;
  return (
    <div className="overflow-y-auto">
      <div className="column max-w-[800px] space-y-7 py-6 md:py-8">
        <div className="space-y-1.5">
          <h2 className="text-xl font-semibold tracking-tight wrap-anywhere">
            {firstRun ? "All your coding agents, one inbox" : `Agents on ${here ? "this machine" : label}`}
          </h2>
          <p className="text-dim">
            {firstRun &&
              "Run agents side by side and answer their approvals, plans and questions in one place. They carry on when you close the window. "}
            An installed agent uses the login, instruction files and MCP servers that you already have.
          </p>
        </div>
        {firstRun && admin && <Demo />}
        {!machine.online ? (
          <Away>Its agents can be seen once it is back.</Away>
        ) : agents ? (
          <ul aria-label="Agents" className="box divide-y">
            {agents
              .toSorted(
                (a, b) => Number(b.available) - Number(a.available) || (a.preset ?? "").localeCompare(b.preset ?? ""),
              )
              .map((agent) => (
                <AgentRow key={agent.name} agent={agent} />
              ))}
          </ul>
        ) : error ? (
          <Problem message={error} />
        ) : (
          <Busy>Looking for agents…</Busy>
        )}
        {more}
        <div className="grid gap-5 text-dim md:grid-cols-2">
          <div className="space-y-1">
            <h3 className="font-medium text-text">Not logged in?</h3>
            <p>
              <Advice>Log in starts the agent’s own login, and so does `switchboard agents login NAME`.</Advice>
            </p>
          </div>
          {!more && (
            <div className="space-y-1">
              <h3 className="font-medium text-text">Another agent?</h3>
              <p>
                <Advice>Any program that speaks ACP can be added under Agents in Settings.</Advice>
              </p>
            </div>
          )}
          <div className="space-y-1">
            <h3 className="font-medium text-text">Other machines?</h3>
            <p>
              Invite them under{" "}
              <a href={href({ page: "machines" })} className="text-accent underline">
                Machines
              </a>
              .
            </p>
          </div>
          {native() && (
            <div className="space-y-1">
              <h3 className="font-medium text-text">Were you sent a link?</h3>
              <Button small className="text-text" onClick={() => show({ kind: "connect" })}>
                Connect to a hub
              </Button>
            </div>
          )}
        </div>
      </div>
    </div>
  );
}
