import { ChevronRight } from "lucide-react";
import { usePageNow } from "../hub/context";
import { useOverview } from "../hub/hubs";
import type { Place } from "../hub/overview";
import { age } from "../ui/format";
import type { Group } from "./arrange";
import { Rows, type Surroundings } from "./Rows";
import { toggleGroup } from "./view";

function presence({ hub, machine, connected, here }: Place, now: number) {
  if (!connected) return "unreachable";
  if (machine.online) return here ? "this machine" : "online";
  const since = machine.lastSeenAt && age(machine.lastSeenAt, now + hub.connection.clockOffset);
  return since && since !== "now" ? `offline ${since}` : "offline";
}

/** A project's or a machine's sessions, which fold away so that the others stay in view. */
export function GroupSection({ group, ...surroundings }: Surroundings & { group: Group }) {
  const { id, name, path, open, rows } = group;
  const { sessions, places } = useOverview();
  const now = usePageNow();
  const place = places.find(({ machine }) => machine.id === group.place?.machine.id);
  const working = rows
    .map(({ session }) => sessions.get(session.id))
    .filter(
      (listed) => listed?.place.reachable && listed.session.status === "working" && !listed.session.inLineSince,
    ).length;
  const count = working > 0 ? `${working} working` : !open && rows.length;
  return (
    <section aria-label={name} className="pt-2.5">
      <button
        type="button"
        data-group
        tabIndex={surroundings.tabbedId ? -1 : 0}
        aria-expanded={open}
        title={path}
        className="row gap-1 py-1 text-xs font-medium text-dim"
        onClick={() => toggleGroup(id)}
      >
        <span className="truncate">{name}</span>
        <ChevronRight className={`size-3 ${open ? "rotate-90" : ""}`} />
        <span className="ml-auto shrink-0 pl-2">{place ? presence(place, now) : count}</span>
      </button>
      {open && <Rows rows={rows} under={place ? "machine" : path ? "project" : undefined} {...surroundings} />}
    </section>
  );
}
