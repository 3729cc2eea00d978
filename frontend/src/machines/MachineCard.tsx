import { ChevronRight, Ellipsis, Info, Laptop, Plus, Server, ServerOff } from "lucide-react";
import type { ReactNode } from "react";
import { AgentRow } from "../agents/AgentRow";
import { useAgents } from "../agents/useAgents";
import { useCan, useHub, useHubNow, useHubState, useReachable } from "../hub/context";
import { useOverview } from "../hub/hubs";
import type { Machine } from "../protocol.gen";
import { ask, href, show } from "../shell/navigation";
import { Button, IconButton } from "../ui/Button";
import { nameOf, plural, tilde } from "../ui/format";
import { Menu, MenuItem } from "../ui/Menu";
import { Problem } from "../ui/Problem";
import { Busy, conditionOf, StatusMark, statusWords } from "../ui/Status";
import { complain } from "../ui/toasts";
import { originOf } from "../worktrees/origin";
import { ownMachineActions } from "./own";
import { ago } from "./presence";
import { SandboxLine } from "./SandboxLine";

export function MachineCard({ machine, roundTripMs }: { machine: Machine; roundTripMs?: number }) {
  const hub = useHub();
  const reachable = useReachable();
  const operator = useCan("operator");
  // Forgetting and dismissing are the hub's business, whatever the machine grants.
  const admin = useHubState(({ role }) => role === "admin");
  const now = useHubNow();
  const { id, name, local, online, version, deviceId, lastSeenAt, notice } = machine;
  const here = useOverview(({ places }) => places.some((place) => place.here && place.machine.id === id));
  const Icon = !online ? ServerOff : here ? Laptop : Server;
  const facts = [
    here && "this machine",
    local && !here && "the hub",
    !online && lastSeenAt && `last seen ${ago(lastSeenAt, now)}`,
    machine.maxRole && machine.maxRole !== "admin" && `${machine.maxRole} at most`,
    machine.allowDirs && `only in ${machine.allowDirs.map((dir) => tilde(dir, machine.homeDir)).join(", ")}`,
    machine.profile && `under the profile ${machine.profile}`,
    version && `version ${version}`,
    online && roundTripMs && `round trip ${roundTripMs < 1 ? "under 1" : Math.round(roundTripMs)} ms`,
  ];
  const forget = () =>
    ask({
      title: `Forget ${name}?`,
      consequence: `Its credential is revoked, and this hub’s copies of its sessions are deleted. ${name} keeps its own, and can join again with a new link. If it also operates this hub, revoke that under Devices too.`,
      action: "Forget",
      run: () => hub.call("machine/forget", { machine: name }),
    });

  return (
    <li aria-label={name} className="box divide-y">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-2 px-4 py-3">
        <Icon className="text-dim" />
        <div className="min-w-0 flex-1">
          <h3 className="truncate font-semibold">{name}</h3>
          <p className="text-xs text-dim wrap-anywhere">
            <span className={reachable ? "text-ok" : "text-text"}>
              {reachable ? "Online" : online ? "Unreachable" : deviceId ? "Offline" : "Left or revoked"}
            </span>
            {facts.map((fact) => (fact ? ` · ${fact}` : ""))}
          </p>
        </div>
        <div className="flex gap-2 empty:hidden max-md:w-full max-md:flex-row-reverse max-md:justify-end max-md:pl-[27px]">
          {admin && !local && (
            <Button look="quiet" small onClick={forget}>
              Forget
            </Button>
          )}
          {admin && local && reachable && (
            <Menu trigger={<IconButton icon={Ellipsis} label="Machine actions" />}>
              {ownMachineActions(hub).map(({ name, run }) => (
                <MenuItem key={name} onSelect={() => Promise.resolve(run()).catch(complain)}>
                  {name}
                </MenuItem>
              ))}
            </Menu>
          )}
          {operator && reachable && (
            <Button small onClick={() => show({ kind: "new", machineId: id })}>
              <Plus /> New session
            </Button>
          )}
        </div>
      </div>
      {notice && (
        <div className="flex items-start gap-3 bg-need-bg px-4 py-2.5">
          <Info className="mt-[3px] text-need" />
          <p className="min-w-0 flex-1 wrap-anywhere">{notice}</p>
          {admin && (
            <Button small onClick={() => hub.call("machine/dismiss", { machine: name }).catch(complain)}>
              Dismiss
            </Button>
          )}
        </div>
      )}
      {reachable && <Agents />}
      {reachable && <SandboxLine machine={machine} />}
      <Sessions machine={machine} />
    </li>
  );
}

function Agents() {
  const { catalog, error } = useAgents();
  if (!catalog)
    return <div className="px-4 py-2.5">{error ? <Problem message={error} /> : <Busy>Looking for agents…</Busy>}</div>;
  const rows = (wanted: boolean) =>
    catalog.agents
      .filter(({ available, capabilities }) => Boolean(available || capabilities.context) === wanted)
      .map((agent) => <AgentRow key={agent.name} agent={agent} compact />);
  const [ready, missing] = [rows(true), rows(false)];
  return (
    <>
      {ready.length > 0 && (
        <ul aria-label="Agents" className="py-1 pl-[27px]">
          {ready}
        </ul>
      )}
      {missing.length > 0 && (
        <Fold line={`${plural(missing.length, "agent")} not installed`}>
          <ul className="pb-1 pl-[27px]">{missing}</ul>
        </Fold>
      )}
    </>
  );
}

function Sessions({ machine }: { machine: Machine }) {
  const { sessions, hasOlder } = useHubState((state) => state);
  const own = Object.values(sessions)
    .filter(({ machineId, trashedAt }) => machineId === machine.id && !trashedAt)
    .sort((a, b) => Date.parse(b.createdAt) - Date.parse(a.createdAt));
  const noun = hasOlder ? "recent session" : "session";
  if (own.length === 0) return <p className="py-2 pl-[43px] text-xs text-dim">No {noun}s</p>;
  const counts = (["working", "waiting"] as const).map((wanted) => {
    const count = own.filter(({ status }) => status === wanted).length;
    return count > 0 && machine.online ? ` · ${count} ${wanted}` : "";
  });
  return (
    <Fold line={plural(own.length, noun) + counts.join("")}>
      <div className="px-1.5 pb-2 pl-[33px]">
        {own.map((session) => (
          <a key={session.id} href={href({ page: "session", id: session.id })} className="row">
            <StatusMark status={conditionOf(session)} stale={!machine.online} />
            <span className="truncate">{nameOf(session)}</span>
            <span className="sr-only">{statusWords[conditionOf(session)]}</span>
            <span className="ml-auto max-w-[45%] shrink-0 truncate text-xs text-dim">
              {tilde(originOf(session), machine.homeDir)}
            </span>
          </a>
        ))}
      </div>
    </Fold>
  );
}

function Fold({ line, children }: { line: string; children: ReactNode }) {
  return (
    <details className="group">
      <summary className="flex list-none items-center gap-3 px-4 py-2 text-xs text-dim -outline-offset-2 hover:text-text [&::-webkit-details-marker]:hidden">
        <ChevronRight className="transition-transform group-open:rotate-90" />
        {line}
      </summary>
      {children}
    </details>
  );
}
