import type { Listed, Overview, Place } from "../hub/overview";
import { wording } from "../inbox/wording";
import { newsCount, numberOf } from "../pulls/wording";
import { isRun, runOf } from "../teams/membership";
import { nameOf } from "../ui/format";
import { nest } from "./nest";
import { type Project, projectsOf } from "./projects";
import type { View } from "./view";

export interface Placed extends Listed {
  depth: number;
}

export interface Group {
  id: string;
  name: string;
  /** Set for a project. */
  path?: string;
  /** Set for a machine. */
  place?: Place;
  open: boolean;
  rows: Placed[];
}

/** Where each session stands in the sidebar. Each is in one place. */
export interface Arrangement {
  /** No filter hides these. */
  needs: Placed[];
  groups: Group[];
  projects: Map<string, Project>;
}

/** What each session needs of the operator, by its id, in the inbox's order. */
export function needsOf({ sessions, pending, withNews, reviews }: Overview) {
  const needs = new Map<string, string>();
  const add = (id: string, need: string) => needs.has(id) || needs.set(id, need);
  for (const { session, interaction } of pending)
    add(session.id, wording(interaction, session.workspace, isRun(session)).gist);
  for (const { session } of sessions.values())
    if (session.hold) add(session.id, session.hold.reason === "login" ? "needs a login" : "at a usage limit");
  for (const { session } of withNews) add(session.id, newsCount(session.pull?.news ?? []));
  for (const { session, review } of reviews) if (review.status !== "completed") add(session.id, review.status);
  return needs;
}

export function agentTitleOf({ session, place }: Listed) {
  const agents = place.hub.store.getState().catalogs[session.machineId]?.agents;
  return agents?.find(({ name }) => name === session.agent)?.title ?? (isRun(session) ? "Team" : session.agent);
}

export const branchOf = ({ session }: Listed) =>
  session.checkout ? session.checkout.branch : session.worktree?.branch;

/** Tells the sessions that hold every word of a filter. */
export function matcher(filter: string, projects: Map<string, Project>) {
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
  return (listed: Listed) => {
    if (words.length === 0) return true;
    const { session, place } = listed;
    const pull = session.pullRequest && numberOf(session);
    const project = projects.get(session.id)?.name;
    const text = [nameOf(session), agentTitleOf(listed), place.label, project, branchOf(listed), pull].join(" ");
    return words.every((word) => text.toLowerCase().includes(word));
  };
}

export function arrange(overview: Overview, view: Pick<View, "grouping" | "filter" | "toggled">): Arrangement {
  const { sessions, places } = overview;
  const projects = projectsOf(sessions);
  const needs = needsOf(overview);
  const filtering = view.filter.trim() !== "";
  const shown = [...sessions.values()]
    .filter(({ session }) => !needs.has(session.id))
    .filter(matcher(view.filter, projects));

  function groupOf({ session }: Listed) {
    const run = sessions.get(runOf(session) ?? "")?.session;
    if (session.archivedAt) return "archived";
    if (session.pinned || run?.pinned) return "pinned";
    return view.grouping === "machine" ? `machine ${session.machineId}` : `project ${projects.get(session.id)?.id}`;
  }
  const members = new Map<string, Listed[]>();
  for (const listed of shown) members.set(groupOf(listed), [...(members.get(groupOf(listed)) ?? []), listed]);

  const headings =
    view.grouping === "machine"
      ? places.map((place) => ({ id: `machine ${place.machine.id}`, name: place.label, place }))
      : [...new Set(projects.values())]
          .sort((a, b) => a.name.localeCompare(b.name))
          .map(({ id, name, path }) => ({ id: `project ${id}`, name, path }));
  const groups: Group[] = [{ id: "pinned", name: "Pinned" }, ...headings, { id: "archived", name: "Archived" }].map(
    (heading) => ({
      ...heading,
      open: filtering || view.toggled.includes(heading.id) === (heading.id === "archived"),
      rows: nest(members.get(heading.id) ?? []),
    }),
  );
  return {
    needs: [...needs.keys()].flatMap((id) => sessions.get(id) ?? []).map((listed) => ({ ...listed, depth: 0 })),
    groups: groups.filter(({ rows, place }) => rows.length > 0 || (place && !filtering)),
    projects,
  };
}

/** The rows that are not folded away, from the top. */
export const visibleRows = ({ needs, groups }: Arrangement) => [
  ...needs,
  ...groups.flatMap(({ open, rows }) => (open ? rows : [])),
];
