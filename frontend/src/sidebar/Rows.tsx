import { isSilent, useSilence } from "../attention/silence";
import { usePageNow } from "../hub/context";
import { useOverview } from "../hub/hubs";
import type { Listed } from "../hub/overview";
import { useNavigation } from "../shell/navigation";
import { useBeside } from "../shell/panes";
import { fullName } from "../teams/membership";
import { age, nameOf } from "../ui/format";
import { isBusy, mayChange } from "./actions";
import { archive } from "./archive";
import { agentTitleOf, branchOf, type Placed } from "./arrange";
import type { Project } from "./projects";
import { Row, rowHeight } from "./Row";
import { useView } from "./view";

export interface Surroundings {
  needs: Map<string, string>;
  projects: Map<string, Project>;
  /** The row at which Tab stops. */
  tabbedId?: string;
}

interface Props extends Surroundings {
  rows: Placed[];
  /** What the heading above them says already. */
  under?: "project" | "machine";
}

/** The branch without what every worktree's has. Its folder ends in the same id, which a fork does not. */
function shortBranch(listed: Listed) {
  const tag = listed.session.worktree?.path.slice(-8).replace(/\W/g, ".");
  const branch = branchOf(listed);
  return tag ? branch?.replace(new RegExp(`^switchboard[/-](.+)-${tag}$`), "$1") : branch;
}

function archiveOne(id: string) {
  const listed = useOverview.getState().sessions.get(id);
  if (listed) void archive([listed]);
}

/** Draws rows in the places that they were given, with what is true of them now. */
export function Rows({ rows, under, needs, projects, tabbedId }: Props) {
  const overview = useOverview();
  const { sessions, reviews, places } = overview;
  const currentId = useNavigation(({ route }) => route.page === "session" && route.id);
  const besideId = useBeside();
  const selected = useView((view) => view.selected);
  const now = usePageNow();
  const silence = useSilence();
  const unread = new Set(reviews.map(({ session }) => session.id));

  function about(listed: Listed) {
    const { session, place } = listed;
    const project = under !== "project" && projects.get(session.id)?.name;
    const isOther = under !== "machine" && ((places.length > 1 && !place.here) || !place.reachable);
    const away = place.connected ? "offline" : "unreachable";
    const machine = isOther && (place.reachable ? place.label : `${place.label} ${away}`);
    const need = needs.get(session.id);
    const parts = need ? [project, machine, need] : [project, agentTitleOf(listed), machine, shortBranch(listed)];
    return parts.filter(Boolean).join(" · ");
  }

  return rows.map(({ session: { id }, depth }) => {
    const listed = sessions.get(id);
    if (!listed) return <div key={id} className={rowHeight} />;
    const { session, place } = listed;
    const isMerged = session.pull?.state === "merged" && !session.archivedAt;
    return (
      <Row
        key={id}
        session={session}
        name={depth > 0 ? nameOf(session) : fullName(session, overview)}
        depth={depth}
        about={about(listed)}
        age={age(session.updatedAt, now - place.skew)}
        shown={id === currentId ? "page" : id === besideId ? "true" : undefined}
        selected={selected.includes(id)}
        tabbed={id === tabbedId}
        unread={unread.has(id)}
        silent={isSilent(listed, silence)}
        stale={!place.reachable}
        needs={needs.has(id)}
        onArchive={isMerged && mayChange(listed) && !isBusy(listed) ? archiveOne : undefined}
      />
    );
  });
}
