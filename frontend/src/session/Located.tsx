import { SearchX } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { useShallow } from "zustand/shallow";
import { SessionContext, Through } from "../hub/context";
import { useOverview } from "../hub/hubs";
import { openHubs } from "../hub/overview";
import { Header } from "../shell/Header";
import { go } from "../shell/navigation";
import { Button } from "../ui/Button";
import { Empty } from "../ui/Problem";
import { Busy } from "../ui/Status";

/** Puts a session's page under the hub that is the best way to it now. */
export function Located({ id, children }: { id: string; children: ReactNode }) {
  const listed = useOverview(({ sessions, trashed }) => (sessions.get(id) ?? trashed.get(id))?.place);
  // An old session leaves the list on reconnecting, until its page has read it again.
  const [last, setLast] = useState(listed);
  if (listed && (listed.hub !== last?.hub || listed.machine.id !== last.machine.id)) setLast(listed);
  const kept = useOverview(({ hubs }) => hubs.some(({ hub, state }) => hub === last?.hub && state.loaded));
  const place = listed ?? (kept ? last : undefined);
  if (!place)
    return (
      <SessionContext value={id}>
        <Search id={id} />
      </SessionContext>
    );
  return (
    <Through hub={place.hub} machineId={place.machine.id}>
      <SessionContext value={id}>{children}</SessionContext>
    </Through>
  );
}

/** Asks every hub for a session that none has listed. */
function Search({ id }: { id: string }) {
  const hubs = useOverview(useShallow(openHubs));
  const connecting = useOverview(({ hubs }) =>
    hubs.some(({ state: { link, loaded } }) => !loaded && (link.state === "open" || !link.problem)),
  );
  const [asked, setAsked] = useState<unknown>();
  useEffect(() => {
    const answers = hubs.map(async (hub) =>
      hub.learn({ sessions: [(await hub.call("session/get", { sessionId: id })).session] }),
    );
    void Promise.allSettled(answers).then(() => setAsked(hubs));
  }, [hubs, id]);
  return (
    <>
      <Header title="Session" />
      {asked === hubs && !connecting ? (
        <Missing />
      ) : (
        <div className="m-auto">
          <Busy>Loading…</Busy>
        </div>
      )}
    </>
  );
}

export function Missing() {
  return (
    <Empty icon={SearchX} title="This session is not here">
      <p>
        No connected hub has it. It may have been deleted for good, or its machine forgotten or restored from a backup.
      </p>
      <Button className="text-text" onClick={() => go({ page: "inbox" })}>
        Go to the inbox
      </Button>
    </Empty>
  );
}
