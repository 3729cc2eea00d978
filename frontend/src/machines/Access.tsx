import type { ReactNode } from "react";
import { useCan, useHub, useHubState } from "../hub/context";
import { messageOf } from "../hub/errors";
import type { Device, JoinedHub, Network } from "../protocol.gen";
import { ask, show } from "../shell/navigation";
import { Button } from "../ui/Button";
import { Facts } from "../ui/Facts";
import { tilde } from "../ui/format";
import { Advice, Problem } from "../ui/Problem";
import { toast } from "../ui/toasts";

export function Section({ title, action, children }: { title: string; action?: ReactNode; children: ReactNode }) {
  return (
    <section aria-label={title} className="space-y-2">
      <div className="flex min-h-7 items-center justify-between gap-3">
        <h2 className="min-w-0 font-semibold wrap-anywhere">{title}</h2>
        {action}
      </div>
      {children}
    </section>
  );
}

export function Listening({ network, phoneUrl }: { network: Network; phoneUrl?: string }) {
  const { url, listen, fingerprint, fixed, problem } = network;
  const hub = useHub();
  const canChange = useCan("admin") && !fixed;
  const stop = () =>
    ask({
      title: "Stop listening?",
      consequence: `Every machine and device that reaches ${hub.title} over the network is cut off until it listens again, this one too if it is among them. Agents carry on.`,
      action: "Stop listening",
      run: () => hub.call("hub/listen", {}),
    });
  const actions = canChange && (
    <span className="flex gap-1">
      {listen && (
        <Button look="quiet" small onClick={stop}>
          Turn off
        </Button>
      )}
      <Button small onClick={() => show({ kind: "listen", hub })}>
        {listen ? "Change" : "Turn on"}
      </Button>
    </span>
  );
  // As a browser shows it, for comparing.
  const pairs = fingerprint?.toUpperCase().replace(/..(?!$)/g, "$& ");
  const facts = { Address: url, "Listens on": listen, Fingerprint: pairs };
  return (
    <Section title="Listening" action={actions}>
      {problem && <Problem quiet message={messageOf(problem)} />}
      {url ? (
        <Facts
          of={facts}
          className="box space-y-1.5 px-4 py-3 [&_dd]:max-w-[48ch] [&_dd]:font-mono [&_dd]:text-[12.5px]"
        />
      ) : (
        <p className="text-dim">
          Off. No other machine or device can reach {hub.title}
          {phoneUrl && ", except at the address for phones"}.
        </p>
      )}
      {fixed && (
        <p className="text-xs text-dim">
          <Advice>Set by `--listen` or in `config.yaml`.</Advice>
        </p>
      )}
    </Section>
  );
}

export function Holder({ name, action, children }: { name: string; action: ReactNode; children: ReactNode }) {
  return (
    <li aria-label={name} className="flex items-center gap-3 px-4 py-2.5">
      <div className="min-w-0 flex-1 wrap-anywhere">
        <p className="font-medium">{name}</p>
        <div className="text-xs text-dim">{children}</div>
      </div>
      {action}
    </li>
  );
}

export function Devices({ devices }: { devices: Device[] }) {
  const hub = useHub();
  const ownId = useHubState((state) => state.deviceId);
  const revoke = ({ id, name, role }: Device) =>
    ask({
      title: `Revoke ${name}?`,
      consequence: `${id === ownId ? "This is the device that you are using. " : ""}It is disconnected at once, and needs a new link to get back in.${role === "machine" ? " Its agents carry on, and its history stays here." : " Its terminals and schedules end."}`,
      action: "Revoke",
      run: () => hub.call("device/revoke", { deviceId: id }),
    });
  return (
    <Section title="Devices">
      {devices.length === 0 ? (
        <p className="text-dim">Nobody has been let in yet.</p>
      ) : (
        <ul className="box divide-y">
          {devices.map((device) => (
            <Holder
              key={device.id}
              name={device.name}
              action={
                <Button look="quiet" small onClick={() => revoke(device)}>
                  Revoke
                </Button>
              }
            >
              {device.connected ? <span className="text-ok">Connected</span> : "Not connected"} · {device.role} · added{" "}
              {new Date(device.createdAt).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" })}
              {device.profile && ` · under the profile ${device.profile}`}
              {device.id === ownId && " · this device"}
            </Holder>
          ))}
        </ul>
      )}
    </Section>
  );
}

export function JoinedHubs({ joined }: { joined: JoinedHub[] }) {
  const hub = useHub();
  const admin = useCan("admin");
  const home = useHubState(({ machines }) => machines.find(({ local }) => local)?.homeDir);
  const leave = ({ id, name }: JoinedHub) =>
    ask({
      title: `Leave ${name}?`,
      consequence: `${name} can no longer reach ${hub.title}, and joining again takes a new link. Agents carry on. ${name} keeps the history it has until it forgets this machine.`,
      action: "Leave",
      async run() {
        const { told } = await hub.call("link/leave", { hub: id });
        if (!told) toast(`${name} could not be told. Revoke ${hub.title} there too.`);
      },
    });
  const toggleTerminals = ({ id, name, terminals }: JoinedHub) =>
    ask({
      title: `${terminals ? "Refuse" : "Allow"} terminals to ${name}?`,
      consequence: terminals
        ? `It is cut off from those that are open on ${hub.title}. What runs in them carries on.`
        : `Its operators can then open a shell on ${hub.title}. No rule sees what they type.`,
      action: terminals ? "Refuse" : "Allow",
      run: () => hub.call("link/setTerminals", { hub: id, allowed: !terminals }),
    });
  const join = admin && (
    <Button small onClick={() => show({ kind: "join", hub })}>
      Join a hub
    </Button>
  );
  return (
    <Section title={`Hubs that ${hub.title} has joined`} action={join}>
      {joined.length === 0 ? (
        <p className="text-dim">None. Joining one lets it run and show sessions on {hub.title}.</p>
      ) : (
        <ul className="box divide-y">
          {joined.map((other) => (
            <Holder
              key={other.id}
              name={other.name}
              action={
                admin && (
                  <span className="flex gap-1 max-md:flex-col">
                    <Button look="quiet" small onClick={() => toggleTerminals(other)}>
                      {other.terminals ? "Refuse terminals" : "Allow terminals"}
                    </Button>
                    <Button look="quiet" small onClick={() => leave(other)}>
                      Leave
                    </Button>
                  </span>
                )
              }
            >
              {other.online ? <span className="text-ok">Online</span> : "Offline"} · {other.url} ·{" "}
              {other.allowDirs.length > 0
                ? `only ${other.allowDirs.map((path) => tilde(path, home)).join(", ")}`
                : "every folder"}
              {other.maxRole !== "admin" && ` · at most ${other.maxRole}`}
              {!other.terminals && " · no terminals"}
              {other.profile && ` · under the profile ${other.profile}`}
              {other.problem && (
                <p className="text-bad">
                  <Advice>{messageOf(other.problem)}</Advice>
                </p>
              )}
            </Holder>
          ))}
        </ul>
      )}
    </Section>
  );
}
