import { Link2, UserPlus } from "lucide-react";
import { Through, useCan, useHub, useHubState, useOnline } from "../hub/context";
import { useOverview } from "../hub/hubs";
import { useCall } from "../hub/useCall";
import { native } from "../native";
import { PhoneSection } from "../phone/PhoneSection";
import { Header } from "../shell/Header";
import { href, show } from "../shell/navigation";
import { Button } from "../ui/Button";
import { Blank } from "../ui/Part";
import { Problem } from "../ui/Problem";
import { Devices, JoinedHubs, Listening, Section } from "./Access";
import { askToRemove } from "./Connect";
import { Invites } from "./Invites";
import { MachineCard } from "./MachineCard";
import { Service } from "./Service";

/** One hub at a time, because notices, devices and roles are each hub's own. */
export function MachinesPage({ hubName = "" }: { hubName?: string }) {
  const hubs = useOverview((overview) => overview.hubs);
  const shown = (hubs.find(({ hub }) => [hub.name, encodeURI(hub.name)].includes(hubName)) ?? hubs[0])?.hub;
  return (
    <>
      <Header title="Machines">
        <a href={href({ page: "worktrees" })} className="row ml-auto w-auto text-dim hover:text-text">
          Worktrees
        </a>
        {native() && (
          <Button small onClick={() => show({ kind: "connect" })}>
            <Link2 /> Connect to a hub
          </Button>
        )}
      </Header>
      {hubs.length > 1 && (
        <nav aria-label="Hubs" className="flex shrink-0 items-center gap-1 overflow-x-auto border-b px-5 py-1.5">
          <span className="pr-2 text-xs text-dim">Hubs</span>
          {hubs.map(({ hub, state }) => (
            <a
              key={hub.name}
              href={href({ page: "machines", id: hub.name })}
              aria-current={hub === shown && "page"}
              className="row w-auto aria-[current=page]:bg-sel"
            >
              {hub.title} {state.link.state !== "open" && <span className="text-xs text-dim">not connected</span>}
            </a>
          ))}
        </nav>
      )}
      {shown && (
        <Through key={shown.name} hub={shown}>
          <HubPage />
        </Through>
      )}
    </>
  );
}

function HubPage() {
  const hub = useHub();
  const { machines, role, loaded } = useHubState((state) => state);
  const online = useOnline();
  const admin = useCan("admin");
  const { facts, error } = useFacts();
  const invite = admin && online && (
    <Button look="main" small onClick={() => show({ kind: "invite", hub })}>
      <UserPlus /> Invite
    </Button>
  );
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it, and a viewer has no controls in it
    <div tabIndex={0} className="relative overflow-y-auto -outline-offset-2">
      <div className="column max-w-[800px] space-y-7 py-6 md:py-8">
        {hub.saved && (
          <div className="flex items-center justify-between gap-3 rounded-lg bg-sunk py-2 pr-2 pl-4 text-dim">
            <p className="wrap-anywhere">
              {online ? `Connected to ${hub.saved.address} as ${role}.` : `Not connected to ${hub.saved.address}.`}
            </p>
            <Button look="quiet" small onClick={() => askToRemove(hub)}>
              Remove hub
            </Button>
          </div>
        )}
        {loaded && (
          <Section title={`Machines of ${hub.title}`} action={invite}>
            {machines.length === 0 && (
              <Blank>{`None has joined yet, and ${hub.title} runs no agents itself. ${admin ? "Invite one" : "An admin can invite one"}.`}</Blank>
            )}
            <ul className="space-y-3">
              {machines.map((machine) => (
                <Through key={machine.id} hub={hub} machineId={machine.id}>
                  <MachineCard
                    machine={machine}
                    roundTripMs={facts?.machines.find(({ id }) => id === machine.id)?.roundTripMs}
                  />
                </Through>
              ))}
            </ul>
          </Section>
        )}
        {online && error && <Problem message={error} />}
        {online && facts && (
          <>
            <Listening network={facts.network} phoneUrl={facts.phoneUrl} />
            {facts.phone && <PhoneSection phone={facts.phone} />}
            {facts.devices && <Devices devices={facts.devices} />}
            {admin && <Invites />}
            {machines.some(({ local }) => local) && <JoinedHubs joined={facts.joined} />}
            {admin && <Service />}
          </>
        )}
      </div>
    </div>
  );
}

/** What the hub does not announce. The parts show together, so that the page does not jump. */
function useFacts() {
  const admin = useCan("admin");
  const machines = useCall("machine/list", {});
  const status = useCall("hub/status", {});
  const links = useCall("link/list", {});
  const devices = useCall("device/list", {}, { enabled: admin });
  const phone = useCall("phone/get", {}, { enabled: admin });
  const error = machines.error ?? status.error ?? links.error ?? devices.error ?? phone.error;
  if (!machines.value || !status.value || !links.value || (admin && !devices.value)) return { error };
  if (admin && !phone.value) return { error };
  const facts = {
    machines: machines.value.machines,
    network: status.value.network,
    phoneUrl: status.value.phoneUrl,
    joined: links.value.hubs,
    devices: devices.value?.devices,
    phone: phone.value,
  };
  return { facts, error };
}
