import { useEffect, useMemo, useRef } from "react";
import { loadOlder, useOverview } from "../hub/hubs";
import { hasOlder } from "../hub/overview";
import { go, useNavigation } from "../shell/navigation";
import { complain } from "../ui/toasts";
import { type Arrangement, arrange, matcher, needsOf, type Placed, visibleRows } from "./arrange";
import { onRowClick, onRowKey } from "./choosing";
import { Filter, leaveList } from "./Filter";
import { GroupSection } from "./GroupSection";
import { RowMenu } from "./RowMenu";
import { Rows } from "./Rows";
import { useStill } from "./useStill";
import { moveRows, useView } from "./view";

const idsOf = ({ needs, groups }: Arrangement) =>
  new Set([...needs, ...groups.flatMap(({ rows }) => rows)].map(({ session }) => session.id));

/** Says what has yet to take its place, since the pointer is over the list. */
function withheld(shown: Arrangement, latest: Arrangement) {
  if (shown === latest) return undefined;
  const needing = latest.needs.filter(({ session }) => !shown.needs.some((row) => row.session.id === session.id));
  if (needing.length > 0) return `${needing.length} more ${needing.length === 1 ? "needs" : "need"} you`;
  const known = idsOf(shown);
  const fresh = [...idsOf(latest)].filter((id) => !known.has(id));
  return fresh.length > 0 ? `${fresh.length} new` : undefined;
}

export function SessionList() {
  const overview = useOverview();
  const { grouping, filter, toggled, moves } = useView();
  const currentId = useNavigation(({ route }) => (route.page === "session" ? route.id : undefined));
  const list = useRef<HTMLDivElement>(null);
  const latest = useMemo(() => arrange(overview, { grouping, filter, toggled }), [overview, grouping, filter, toggled]);
  const shown = useStill(latest, list, moves);
  const rows = visibleRows(shown);
  const matching = rows.filter(matcher(filter, shown.projects));
  const first = filter ? matching[0] : (rows.find(({ session }) => session.id === currentId) ?? rows[0]);
  const surroundings = { needs: needsOf(overview), projects: shown.projects };

  useEffect(() => {
    const row = currentId && list.current?.querySelector("[aria-current=page]");
    if (row && !row.matches(":hover")) row.scrollIntoView({ block: "nearest" });
  }, [currentId]);

  function openFirst() {
    if (!first) return;
    go({ page: "session", id: first.session.id });
    leaveList();
  }
  function focusFirst() {
    const stop = first ? `[data-session="${CSS.escape(first.session.id)}"]` : "[data-group]";
    list.current?.querySelector<HTMLElement>(stop)?.focus();
  }
  const showOlder = () => loadOlder().then(() => moveRows(), complain);

  return (
    <>
      <Filter withheld={withheld(shown, latest)} onOpen={openFirst} onDown={focusFirst} />
      <RowMenu>
        {/* biome-ignore lint/a11y/noStaticElementInteractions: It hears the events of the links and buttons in it. */}
        <div ref={list} className="flex min-h-0 flex-1 flex-col" onClick={onRowClick} onKeyDown={onRowKey}>
          {shown.needs.length > 0 && (
            <section aria-label="Needs you" className="flex max-h-[55%] shrink-0 flex-col border-b pt-2">
              <p className="flex justify-between px-[18px] py-1 text-xs font-medium text-need">
                Needs you <span>{shown.needs.length}</span>
              </p>
              <div className="overflow-y-auto px-2 pb-1.5">
                <Rows rows={shown.needs} {...surroundings} tabbedId={tabbedAmong(shown.needs, first)} />
              </div>
            </section>
          )}
          <div className="min-h-0 flex-1 overflow-y-auto px-2 pb-2">
            {shown.groups.map((group) => (
              <GroupSection
                key={group.id}
                group={group}
                {...surroundings}
                tabbedId={tabbedAmong(rows.slice(shown.needs.length), first)}
              />
            ))}
            {matching.length === 0 && (filter || overview.sessions.size === 0) && (
              <p className="px-2.5 pt-3 text-dim">{filter ? "No session matches." : "No sessions yet"}</p>
            )}
            {hasOlder(overview) && (
              <button type="button" className="row mt-1 text-xs text-dim" onClick={showOlder}>
                Show older sessions
              </button>
            )}
          </div>
        </div>
      </RowMenu>
    </>
  );
}

/** Each of the two parts that scroll has one row at which Tab stops. */
const tabbedAmong = (rows: Placed[], preferred?: Placed) =>
  (preferred && rows.includes(preferred) ? preferred : rows[0])?.session.id;
