import { KeyRound, Unplug } from "lucide-react";
import { Through, useHub, useHubState } from "../hub/context";
import { besideOwnHub, daemonStopped } from "../hub/endpoint";
import { useOverview } from "../hub/hubs";
import { askToRemove } from "../machines/Connect";
import { native } from "../native";
import { isInstalled } from "../phone/app";
import { PasteKey } from "../phone/PasteKey";
import { Button } from "../ui/Button";
import { Advice, Empty } from "../ui/Problem";
import { Busy } from "../ui/Status";
import { show } from "./navigation";

/** What is shown until any hub has answered, and when the page's own will not let it in. */
export function Gate() {
  const link = useHubState((state) => state.link);
  const problem = link.state === "open" ? undefined : link.problem;
  return (
    <main className="flex h-full flex-col">
      <h1 className="sr-only">Switchboard</h1>
      <Outages savedOnly />
      {link.state === "refused" && !native() ? (
        <Empty icon={KeyRound} title="You need a new link">
          <p>
            <Advice>{link.problem}</Advice>
          </p>
          <p>
            <Advice>
              {besideOwnHub()
                ? "Run `switchboard open` on the hub’s machine for a new one."
                : "An admin of this hub makes one with Invite, among the machines in its settings."}
            </Advice>
          </p>
          {isInstalled() && <PasteKey />}
        </Empty>
      ) : problem ? (
        <Empty icon={Unplug} title={problem === daemonStopped ? "The daemon has been stopped" : "Can’t reach the hub"}>
          <p className="verbatim">
            <Advice>{problem}</Advice>
          </p>
          <p>
            <Advice>If this lasts, `switchboard doctor` says what is wrong.</Advice>
          </p>
          <div className="flex gap-2 text-text">
            <TryNow isStopped={problem === daemonStopped} />
            {native() && <Button onClick={() => show({ kind: "connect" })}>Connect to another hub</Button>}
          </div>
        </Empty>
      ) : (
        <div className="m-auto">
          <Busy>Connecting…</Busy>
        </div>
      )}
    </main>
  );
}

/** A line for each hub that does not answer, with the reason. */
export function Outages({ savedOnly }: { savedOnly?: boolean }) {
  const hubs = useOverview((overview) => overview.hubs);
  return hubs.slice(savedOnly ? 1 : 0).map(({ hub }) => (
    <Through key={hub.name} hub={hub}>
      <Outage named={hubs.length > 1} />
    </Through>
  ));
}

function Outage({ named }: { named: boolean }) {
  const hub = useHub();
  const { link, loaded } = useHubState((state) => state);
  if (link.state === "open" || !link.problem) return null;
  const isStopped = link.problem === daemonStopped;
  return (
    <div className="flex flex-wrap items-center gap-x-3 border-b bg-sel py-1.5 pr-3 pl-5 max-md:pl-4">
      {link.state === "refused" ? (
        <span role="status" className="font-medium text-bad">
          Disconnected from {hub.title}
        </span>
      ) : isStopped ? (
        <span role="status" className="font-medium">
          The daemon has been stopped
        </span>
      ) : (
        <Busy>{named ? `Reconnecting to ${hub.title}…` : "Reconnecting…"}</Busy>
      )}
      <span className="min-w-0 wrap-anywhere max-md:order-last max-md:w-full md:flex-1">
        <Advice>{link.problem.replace(/(?<![.?])$/, ".")}</Advice> {loaded && "What you see may be out of date."}
      </span>
      <span className="ml-auto flex gap-2">
        {link.state === "refused" && hub.saved ? (
          <>
            <Button small onClick={() => show({ kind: "connect" })}>
              Paste a new link
            </Button>
            <Button small onClick={() => askToRemove(hub)}>
              Remove
            </Button>
          </>
        ) : (
          <TryNow small isStopped={isStopped} />
        )}
      </span>
    </div>
  );
}

function TryNow({ isStopped, small }: { isStopped: boolean; small?: boolean }) {
  const { connection } = useHub();
  const tryNow = async () => {
    if (isStopped) await native()?.AllowStart();
    connection.check();
  };
  return (
    <Button small={small} onClick={tryNow}>
      {isStopped ? "Start it" : "Try now"}
    </Button>
  );
}
