import { AlarmClock, ArrowRightLeft, ChevronRight, CirclePause, CornerDownRight, Hourglass, Users } from "lucide-react";
import { memo, useState } from "react";
import { isSilent, useSilence } from "../attention/silence";
import { usePageNow } from "../hub/context";
import { useOverview } from "../hub/hubs";
import type { Place } from "../hub/overview";
import type { Session } from "../protocol.gen";
import { PullMark } from "../pulls/Marks";
import { hideSidebar, href, useNavigation } from "../shell/navigation";
import { recall, remember } from "../storage";
import { isRun } from "../teams/membership";
import { age, nameOf } from "../ui/format";
import { conditionOf, StatusMark, statusWords } from "../ui/Status";
import { nest } from "./nest";

/** A machine's sessions, which fold away so that the other machines' stay in view. */
export function MachineGroup({ place }: { place: Place }) {
  const { sessions, reviews } = useOverview();
  const currentId = useNavigation(({ route }) => route.page === "session" && route.id);
  const now = usePageNow();
  const silence = useSilence();
  const key = `folded.${place.machine.id}`;
  const [open, setOpen] = useState(() => !recall(key));
  const unread = new Set(reviews.map(({ session }) => session.id));
  const own = [...sessions.values()].filter(({ session }) => session.machineId === place.machine.id);
  const waiting = own.filter(({ session }) => session.status === "waiting").length;
  return (
    <section aria-label={place.label} className="pt-3.5">
      <details
        open={open}
        onToggle={({ currentTarget }) => {
          setOpen(currentTarget.open);
          remember(key, !currentTarget.open || undefined);
        }}
      >
        <summary className="row list-none gap-1 py-1 text-xs font-medium text-dim [&::-webkit-details-marker]:hidden">
          <span className="truncate">{place.label}</span>
          <ChevronRight className={`size-3 ${open ? "rotate-90" : ""}`} />
          {!open && waiting > 0 && <span className="text-need">{waiting} waiting</span>}
          <span className="ml-auto shrink-0 pl-2">{presence(place, now)}</span>
        </summary>
        {nest(own).map(({ session, place, depth }) => (
          <Row
            key={session.id}
            session={session}
            depth={depth}
            current={session.id === currentId}
            unread={unread.has(session.id)}
            silent={isSilent({ session, place }, silence)}
            stale={!place.reachable}
            age={age(session.updatedAt, now - place.skew)}
          />
        ))}
        {own.length === 0 && <p className="px-2.5 py-1 text-dim">No sessions yet</p>}
      </details>
    </section>
  );
}

function presence({ hub, machine, connected, here }: Place, now: number) {
  if (!connected) return "unreachable";
  if (machine.online) return here ? "this machine" : "online";
  const since = machine.lastSeenAt && age(machine.lastSeenAt, now + hub.connection.clockOffset);
  return since && since !== "now" ? `offline ${since}` : "offline";
}

const Row = memo(
  ({
    session,
    depth,
    current,
    unread,
    silent,
    stale,
    age,
  }: {
    session: Session;
    depth: number;
    current: boolean;
    unread: boolean;
    silent: boolean;
    stale: boolean;
    age: string;
  }) => {
    const [id, status] = [session.id, conditionOf(session)];
    const resting = !current && !unread && (stale || status === "idle" || status === "closed");
    return (
      <a
        href={href({ page: "session", id })}
        aria-current={current && "page"}
        title={`${nameOf(session)} · ${statusWords[status]}${session.handedOff ? " · Handed off" : ""}`}
        className={`row relative aria-[current=page]:bg-sel ${resting ? "text-dim" : ""}`}
        onClick={hideSidebar}
      >
        {depth > 0 && (
          <CornerDownRight
            aria-hidden
            className="-mr-1.5 size-3 text-dim"
            style={{ marginLeft: 12 * Math.min(depth - 1, 2) + 4 }}
          />
        )}
        <span className="px-[2.5px]">
          <StatusMark status={status} stale={stale} />
        </span>
        <span className={`truncate ${unread ? "font-medium" : ""}`}>{nameOf(session)}</span>
        {isRun(session) && <Users role="img" aria-label="team run" className="size-3 text-dim" />}
        {session.handedOff && <ArrowRightLeft role="img" aria-label="handed off" className="size-3 text-dim" />}
        <PullMark session={session} />
        {silent && <Hourglass role="img" aria-label="silent" className="size-3 text-need" />}
        {session.background && <AlarmClock role="img" aria-label="has background work" className="size-3 text-dim" />}
        {session.hold && <CirclePause role="img" aria-label="held" className="size-3 text-need" />}
        {unread && <span role="img" aria-label="unread" className="size-1.5 shrink-0 rounded-full bg-accent" />}
        <span className="sr-only">{statusWords[status]}</span>
        <span className="ml-auto text-xs text-dim">{age}</span>
      </a>
    );
  },
);
