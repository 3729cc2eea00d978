import {
  ArrowRightLeft,
  Bot,
  CirclePause,
  CornerDownRight,
  Cpu,
  Hourglass,
  Inbox,
  Keyboard,
  Library,
  Plus,
  Search,
  Server,
  Trash2,
  Users,
  X,
} from "lucide-react";
import { memo } from "react";
import { isSilent, useSilence } from "../attention/silence";
import { usePageNow } from "../hub/context";
import { loadOlder, useOverview } from "../hub/hubs";
import { hasOlder, type Place, workplaces } from "../hub/overview";
import { isTab } from "../library/tabs";
import { DeviceProfiles } from "../profiles/Restricted";
import type { Session } from "../protocol.gen";
import { href, show, useNavigation } from "../shell/navigation";
import { isRun, teamPlaces } from "../teams/membership";
import { IconButton, Kbd } from "../ui/Button";
import { Drawer } from "../ui/Dialog";
import { age, nameOf } from "../ui/format";
import { modifier } from "../ui/keys";
import { conditionOf, StatusMark, statusWords } from "../ui/Status";
import { complain } from "../ui/toasts";
import { nest } from "./nest";
import { Today } from "./Today";

const hide = () => useNavigation.setState({ sidebar: false });
const link = "row aria-[current=page]:bg-sel";
const foot = `${link} relative w-auto gap-1 px-1.5`;

export function Sidebar() {
  const drawer = useNavigation((state) => state.sidebar);
  return (
    <>
      <div className="w-[252px] shrink-0 max-md:hidden">
        <Sessions />
      </div>
      {drawer && (
        <Drawer title="Sessions" onClose={hide}>
          <Sessions />
        </Drawer>
      )}
    </>
  );
}

function Sessions() {
  const overview = useOverview();
  const { places, pending } = overview;
  const route = useNavigation((state) => state.route);
  const now = usePageNow();
  const silence = useSilence();
  const unread = new Set(overview.reviews.map(({ session }) => session.id));
  const ordered = [...overview.sessions.values()];
  const noticed = overview.hubs.some(({ state }) => state.machines.some(({ notice }) => notice));
  const currentId = route.page === "session" ? route.id : undefined;
  return (
    <nav aria-label="Sessions" className="flex h-full flex-col border-r bg-side">
      <div className="flex h-12 shrink-0 items-center pr-2.5 pl-[18px]">
        <span className="mr-auto font-semibold">Switchboard</span>
        <IconButton
          icon={Keyboard}
          label="Keyboard shortcuts"
          className="max-md:hidden"
          onClick={() => show({ kind: "help" })}
        />
        {teamPlaces(overview).length > 0 && (
          <IconButton icon={Users} label="New team run" onClick={() => show({ kind: "team" })} />
        )}
        {workplaces(overview).length > 0 && (
          <IconButton icon={Plus} label="New session" onClick={() => show({ kind: "new" })} />
        )}
        <IconButton icon={X} label="Hide sessions" className="md:hidden" onClick={hide} />
      </div>
      <div className="px-2">
        <button type="button" className="row text-dim" onClick={() => show({ kind: "palette" })}>
          <Search /> Search
          <span aria-hidden className="ml-auto flex max-md:hidden">
            <Kbd>{modifier} K</Kbd>
          </span>
        </button>
        <a
          href={href({ page: "inbox" })}
          aria-current={route.page === "inbox" && "page"}
          className={link}
          onClick={hide}
        >
          <Inbox className="text-dim" /> Inbox
          {pending.length > 0 && (
            <span className="ml-auto rounded-full bg-need-bg px-2 text-xs leading-5 font-semibold text-need">
              {pending.length}
            </span>
          )}
        </a>
        <a href={href({ page: "memory" })} aria-current={isTab(route.page) && "page"} className={link} onClick={hide}>
          <Library className="text-dim" /> Library
        </a>
      </div>
      <div className="min-h-0 flex-1 overflow-y-auto px-2 pb-2">
        {places.map((place) => {
          const own = ordered.filter(({ session }) => session.machineId === place.machine.id);
          return (
            <section key={place.machine.id} aria-label={place.label}>
              <p className="flex justify-between gap-3 px-2.5 pt-[18px] pb-1 text-xs font-medium text-dim">
                <span className="truncate">{place.label}</span>
                <span className="shrink-0">{presence(place, now)}</span>
              </p>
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
            </section>
          );
        })}
        {hasOlder(overview) && (
          <button type="button" className="row mt-1 text-xs text-dim" onClick={() => loadOlder().catch(complain)}>
            Show older sessions
          </button>
        )}
      </div>
      <DeviceProfiles />
      <div className="flex items-center gap-2 pt-1 pr-2 pl-3.5 text-xs text-dim">
        <Today />
        <a
          href={href({ page: "trash" })}
          aria-current={route.page === "trash" && "page"}
          className={foot}
          onClick={hide}
        >
          <Trash2 /> Trash
        </a>
      </div>
      <div className="flex items-center justify-between px-2 pb-2 text-xs text-dim">
        <a
          href={href({ page: "machines" })}
          aria-current={route.page === "machines" && "page"}
          className={foot}
          onClick={hide}
        >
          <Server /> Machines
          {noticed && (
            <span
              role="img"
              aria-label="with a notice"
              className="absolute top-1 right-0 size-1.5 rounded-full bg-need"
            />
          )}
        </a>
        <a
          href={href({ page: "agents" })}
          aria-current={route.page === "agents" && "page"}
          className={foot}
          onClick={hide}
        >
          <Bot /> Agents
        </a>
        <a
          href={href({ page: "models" })}
          aria-current={route.page === "models" && "page"}
          className={foot}
          onClick={hide}
        >
          <Cpu /> Models
        </a>
      </div>
    </nav>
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
        className={`${link} relative ${resting ? "text-dim" : ""}`}
        onClick={hide}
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
        {silent && <Hourglass role="img" aria-label="silent" className="size-3 text-need" />}
        {session.hold && <CirclePause role="img" aria-label="held" className="size-3 text-need" />}
        {unread && <span role="img" aria-label="unread" className="size-1.5 shrink-0 rounded-full bg-accent" />}
        <span className="sr-only">{statusWords[status]}</span>
        <span className="ml-auto text-xs text-dim">{age}</span>
      </a>
    );
  },
);
