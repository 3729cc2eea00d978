import { useMachine } from "../hub/context";
import { useOverview } from "../hub/hubs";
import type { Overview } from "../hub/overview";
import type { Turn } from "../protocol.gen";
import { href } from "../shell/navigation";
import type { Activity } from "../transcript/activity";
import { duration } from "../ui/format";
import { Busy, StatusMark } from "../ui/Status";

/** What a running turn is doing. */
export function Progress({ turn, activity: { retry, compacting } }: { turn: Turn; activity: Activity }) {
  const place = useOverview((overview) => placeInLine(overview, turn.sessionId));
  if (turn.cancelRequested) return <Busy>Stopping…</Busy>;
  if (place > 0) return <InLine place={place} />;
  if (!retry) return <Busy>{compacting ? "Compacting the context…" : "Working…"}</Busy>;
  return (
    <div>
      <Busy>{`Attempt ${retry.attempt} failed. Retrying after ${duration(Math.max(retry.waitMs, 1000))}…`}</Busy>
      <p className="pl-[18px] text-xs text-dim wrap-anywhere">{retry.reason}</p>
    </div>
  );
}

/** From 1, among the sessions of its machine that this device sees. It is 0 for one that does not wait. */
function placeInLine({ sessions }: Overview, id: string) {
  const own = sessions.get(id)?.session;
  if (!own?.inLineSince) return 0;
  const since = Date.parse(own.inLineSince);
  return [...sessions.values()].filter(
    ({ session }) => session.machineId === own.machineId && Date.parse(session.inLineSince ?? "") <= since,
  ).length;
}

function InLine({ place }: { place: number }) {
  return (
    <div role="status" className="text-dim">
      <p className="flex items-center gap-2">
        <StatusMark status="inLine" /> {place === 1 ? "Next in line" : `Number ${place} in line`}
      </p>
      <p className="pl-[18px] text-xs">
        The machine runs as many agents as it may.{" "}
        <a href={href({ page: "limits", id: useMachine()?.id })} className="underline underline-offset-2">
          Change its limit
        </a>
      </p>
    </div>
  );
}
